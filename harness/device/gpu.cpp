#include "harness/device/gpu.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "harness/base/error.h"
#include "harness/device/cubin.h"
#include "harness/device/gpu_memory.h"

namespace assay {
namespace {

CUdevice enter_context(int ordinal, const GpuErrors& errors) {
  if (const int count = gpu_count(); ordinal >= count) {
    throw CannotRun(fmt::format("there is no GPU {}: this machine has {}", ordinal, count));
  }
  CUdevice device = 0;
  CUcontext context = nullptr;
  errors.check(ASSAY_DRIVER(cuDeviceGet)(&device, ordinal));
  errors.check(ASSAY_DRIVER(cuDevicePrimaryCtxRetain)(&context, device));
  errors.check(ASSAY_DRIVER(cuCtxSetCurrent)(context));
  return device;
}

CUarray_format texel_format(const Texture& texture) {
  const int bits = texture.channel_bits;
  switch (texture.format) {
    case Texture::Format::floating:
      return bits == 16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    case Texture::Format::signed_integer:
      return bits == 8    ? CU_AD_FORMAT_SIGNED_INT8
             : bits == 16 ? CU_AD_FORMAT_SIGNED_INT16
                          : CU_AD_FORMAT_SIGNED_INT32;
    default:
      return bits == 8    ? CU_AD_FORMAT_UNSIGNED_INT8
             : bits == 16 ? CU_AD_FORMAT_UNSIGNED_INT16
                          : CU_AD_FORMAT_UNSIGNED_INT32;
  }
}

CUDA_RESOURCE_DESC texture_resource(const Texture& texture) {
  CUDA_RESOURCE_DESC resource{};
  const auto channels = static_cast<unsigned>(texture.channels);
  if (texture.height == 0) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {texture.data, texel_format(texture), channels,
                           texture.width * channels * texture.channel_bits / 8};
  } else {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {texture.data,  texel_format(texture), channels,
                            texture.width, texture.height,        texture.pitch};
  }
  return resource;
}

class Gpu final : public Device {
 public:
  Gpu(int ordinal, FindingLog& log, std::atomic<bool>* lacked_memory)
      : errors_(log, lacked_memory),
        device_(enter_context(ordinal, errors_)),
        memory_(device_, errors_, log) {
    check(ASSAY_DRIVER(cuCtxGetCurrent)(&context_));
    check(ASSAY_DRIVER(cuEventCreate)(&arguments_ready_, CU_EVENT_DISABLE_TIMING));
  }

  DeviceInfo info() override {
    std::array<char, 256> name{};
    std::size_t free = 0, total = 0;
    check(ASSAY_DRIVER(cuDeviceGetName)(name.data(), name.size(), device_));
    check(ASSAY_DRIVER(cuMemGetInfo)(&free, &total));
    return {
        name.data(),
        10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        total,
        free,
        {attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
         attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)}};
  }

  void begin_call(const CallSettings& settings) override { poison_ = settings.poison; }
  void enter_thread() override { check(ASSAY_DRIVER(cuCtxSetCurrent)(context_)); }

  ModuleId load(const std::string& image) override {
    CUmodule handle = nullptr;
    check(ASSAY_DRIVER(cuModuleLoadData)(&handle, image.c_str()));
    modules_.push_back({handle, image});
    return static_cast<ModuleId>(modules_.size() - 1);
  }

  void unload(ModuleId module) override {
    synchronize();
    check(ASSAY_DRIVER(cuModuleUnload)(modules_.at(module).handle));
    std::string().swap(modules_[module].cubin);
  }

  std::optional<KernelInfo> kernel(ModuleId module, const std::string& name) override {
    CUfunction function = nullptr;
    const CUresult found =
        ASSAY_DRIVER(cuModuleGetFunction)(&function, modules_.at(module).handle, name.c_str());
    if (found == CUDA_ERROR_NOT_FOUND) return std::nullopt;
    check(found);
    const auto get = [&](CUfunction_attribute which) {
      int value = 0;
      check(ASSAY_DRIVER(cuFuncGetAttribute)(&value, which, function));
      return static_cast<std::uint32_t>(value);
    };
    const std::string& image = modules_[module].cubin;
    const bool is_cubin = image.starts_with("\177ELF");
    KernelInfo kernel{.id = static_cast<KernelId>(kernels_.size()),
                      .parameters = is_cubin ? parameters_in_cubin(image, name)
                                             : std::vector<KernelInfo::Parameter>(),
                      .static_shared_bytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                      .constant_bytes = get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
                      .local_bytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                      .registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
                      .max_threads = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
    kernels_.push_back({function, name, get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)});
    return kernel;
  }

  std::optional<AddressRange> symbol(ModuleId module, const std::string& name) override {
    CUdeviceptr address = 0;
    std::size_t size = 0;
    const CUresult found =
        ASSAY_DRIVER(cuModuleGetGlobal)(&address, &size, modules_.at(module).handle, name.c_str());
    if (found == CUDA_ERROR_NOT_FOUND) return std::nullopt;
    check(found);
    return AddressRange{address, address + size};
  }

  Address allocate(std::uint64_t size, const std::string& name) override {
    return memory_.allocate(size, name, poison_, GpuMemory::Owner::host_code);
  }

  Address allocate_argument(std::uint64_t size, const std::string& name) override {
    return memory_.allocate(size, name, poison_, GpuMemory::Owner::caller);
  }

  // A wait on the host would give the card to another worker, and each switch costs as much as a
  // small kernel.
  void hand_over_arguments() override {
    check(ASSAY_DRIVER(cuEventRecord)(arguments_ready_, nullptr));
    for (const auto& [id, stream] : streams_) {
      if (id != 0) check(ASSAY_DRIVER(cuStreamWaitEvent)(stream, arguments_ready_, 0));
    }
  }

  void release(Address address) override {
    synchronize();
    memory_.release(address);
  }

  void map_host(void* memory, std::uint64_t size, const std::string& /*name*/) override {
    CUdeviceptr mapped = 0;
    check(ASSAY_DRIVER(cuMemHostRegister)(memory, size, CU_MEMHOSTREGISTER_DEVICEMAP));
    check(ASSAY_DRIVER(cuMemHostGetDevicePointer)(&mapped, memory, 0));
    if (mapped != reinterpret_cast<Address>(memory)) {
      throw CannotRun("this GPU cannot use pinned memory at its host address");
    }
  }

  void unmap_host(void* memory) override {
    synchronize();
    check(ASSAY_DRIVER(cuMemHostUnregister)(memory));
  }

  void write(Address to, ByteView from, StreamId stream) override {
    check(ASSAY_DRIVER(cuMemcpyHtoDAsync)(to, from.data(), from.size(), streams_.at(stream)));
  }

  void read(std::span<std::uint8_t> to, Address from, StreamId stream) override {
    check(ASSAY_DRIVER(cuMemcpyDtoHAsync)(to.data(), from, to.size(), streams_.at(stream)));
  }

  void copy(Address to, Address from, std::uint64_t size, StreamId stream) override {
    check(ASSAY_DRIVER(cuMemcpyAsync)(to, from, size, streams_.at(stream)));
  }

  void fill(Address to, std::uint8_t value, std::uint64_t size, StreamId stream) override {
    check(ASSAY_DRIVER(cuMemsetD8Async)(to, value, size, streams_.at(stream)));
  }

  Footprint launch(const Launch& launch) override {
    Kernel& kernel = kernels_.at(launch.kernel);
    memory_.unmap_spares();
    errors_.note_launch(kernel.name);
    if (launch.dynamic_shared_bytes > kernel.dynamic_shared_limit) {
      check(ASSAY_DRIVER(cuFuncSetAttribute)(kernel.function,
                                             CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                             static_cast<int>(launch.dynamic_shared_bytes)));
      kernel.dynamic_shared_limit = launch.dynamic_shared_bytes;
    }
    std::size_t size = launch.parameters.size();
    std::array<void*, 5> parameters = {CU_LAUNCH_PARAM_BUFFER_POINTER,
                                       const_cast<std::uint8_t*>(launch.parameters.data()),
                                       CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    const auto [grid, block] = std::pair(launch.grid, launch.block);
    if (launch.is_cooperative || launch.is_programmatic) {
      launch_with_attributes(kernel.function, launch, size == 0 ? nullptr : parameters.data());
      return {};
    }
    check(ASSAY_DRIVER(cuLaunchKernel)(kernel.function, grid.x, grid.y, grid.z, block.x, block.y,
                                       block.z, launch.dynamic_shared_bytes,
                                       streams_.at(launch.stream), nullptr,
                                       size == 0 ? nullptr : parameters.data()));
    return {};
  }

  std::uint64_t create_texture(const Texture& texture) override {
    const CUDA_RESOURCE_DESC resource = texture_resource(texture);
    CUDA_TEXTURE_DESC reading{};
    reading.addressMode[0] = static_cast<CUaddress_mode>(texture.edge_x);
    reading.addressMode[1] = static_cast<CUaddress_mode>(texture.edge_y);
    reading.filterMode = texture.linear_filter ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    reading.flags = (texture.read_as_normalized_float ? 0 : CU_TRSF_READ_AS_INTEGER) |
                    (texture.normalized_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0);
    CUtexObject object = 0;
    check(ASSAY_DRIVER(cuTexObjectCreate)(&object, &resource, &reading, nullptr));
    return object;
  }

  void destroy_texture(std::uint64_t texture) override {
    synchronize();
    check(ASSAY_DRIVER(cuTexObjectDestroy)(texture));
  }

  void set_limit(int limit, std::uint64_t value) override {
    check(ASSAY_DRIVER(cuCtxSetLimit)(static_cast<CUlimit>(limit), value));
  }

  void create_stream(StreamId stream, bool blocking) override {
    check(ASSAY_DRIVER(cuStreamCreate)(&streams_[stream],
                                       blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING));
    check(ASSAY_DRIVER(cuStreamWaitEvent)(streams_[stream], arguments_ready_, 0));
  }

  void destroy_stream(StreamId stream) override {
    check(ASSAY_DRIVER(cuStreamDestroy)(streams_.extract(stream).mapped()));
  }

  void record_event(EventId event, StreamId stream) override {
    if (!events_.contains(event))
      check(ASSAY_DRIVER(cuEventCreate)(&events_[event], CU_EVENT_DEFAULT));
    check(ASSAY_DRIVER(cuEventRecord)(events_.at(event), streams_.at(stream)));
  }

  void wait_event(StreamId stream, EventId event) override {
    check(ASSAY_DRIVER(cuStreamWaitEvent)(streams_.at(stream), events_.at(event), 0));
  }

  // A stream is destroyed only once it is done.
  bool is_stream_done(StreamId stream) override {
    return !streams_.contains(stream) || is_done(ASSAY_DRIVER(cuStreamQuery)(streams_.at(stream)));
  }

  bool is_event_done(EventId event) override {
    return is_done(ASSAY_DRIVER(cuEventQuery)(events_.at(event)));
  }

  void synchronize_event(EventId event) override {
    check(ASSAY_DRIVER(cuEventSynchronize)(events_.at(event)));
  }

  void synchronize_stream(StreamId stream) override {
    if (streams_.contains(stream)) check(ASSAY_DRIVER(cuStreamSynchronize)(streams_.at(stream)));
  }

  void synchronize() override { check(ASSAY_DRIVER(cuCtxSynchronize)()); }

  std::optional<float> milliseconds_between(EventId start, EventId end) override {
    float milliseconds = 0;
    // By name: CUDA 13's header puts a function in its place that drivers before 12.8 lack.
    const auto elapsed_time =
        reinterpret_cast<decltype(&cuEventElapsedTime)>(driver_symbol("cuEventElapsedTime"));
    check(elapsed_time(&milliseconds, events_.at(start), events_.at(end)));
    return milliseconds;
  }

  void check_guards() override {
    synchronize();
    memory_.check_guards();
  }

 private:
  struct Module {
    CUmodule handle = nullptr;
    std::string cubin;
  };
  struct Kernel {
    CUfunction function = nullptr;
    std::string name;
    std::uint32_t dynamic_shared_limit = 0;
  };

  void check(CUresult result) const { errors_.check(result); }

  bool is_done(CUresult query) const {
    if (query != CUDA_ERROR_NOT_READY) check(query);
    return query == CUDA_SUCCESS;
  }

  void launch_with_attributes(CUfunction function, const Launch& launch, void** extra) const {
    std::vector<CUlaunchAttribute> attributes;
    if (launch.is_cooperative)
      attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
    if (launch.is_programmatic) {
      attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                            .value = {.programmaticStreamSerializationAllowed = 1}});
    }
    const CUlaunchConfig config{launch.grid.x,
                                launch.grid.y,
                                launch.grid.z,
                                launch.block.x,
                                launch.block.y,
                                launch.block.z,
                                launch.dynamic_shared_bytes,
                                streams_.at(launch.stream),
                                attributes.data(),
                                static_cast<unsigned>(attributes.size())};
    check(ASSAY_DRIVER(cuLaunchKernelEx)(&config, function, nullptr, extra));
  }

  int attribute(CUdevice_attribute which) const {
    int value = 0;
    check(ASSAY_DRIVER(cuDeviceGetAttribute)(&value, which, device_));
    return value;
  }

  GpuErrors errors_;
  CUdevice device_;
  CUcontext context_ = nullptr;
  CUevent arguments_ready_ = nullptr;
  GpuMemory memory_;
  std::uint8_t poison_ = CallSettings().poison;
  std::vector<Module> modules_;
  std::vector<Kernel> kernels_;
  std::map<StreamId, CUstream> streams_ = {{0, nullptr}};
  std::map<EventId, CUevent> events_;
};

}  // namespace

int gpu_count() {
  int count = 0;
  CUresult result = ASSAY_DRIVER(cuInit)(0);
  if (result == CUDA_SUCCESS) result = ASSAY_DRIVER(cuDeviceGetCount)(&count);
  if (result != CUDA_SUCCESS) {
    throw CannotRun(fmt::format("the NVIDIA driver does not start: {}", driver_error_text(result)));
  }
  return count;
}

std::string gpu_driver_version() {
  int version = 0;
  ASSAY_DRIVER(cuDriverGetVersion)(&version);
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

std::unique_ptr<Device> open_gpu(int ordinal, FindingLog& log, std::atomic<bool>* lacked_memory) {
  return std::make_unique<Gpu>(ordinal, log, lacked_memory);
}

}  // namespace assay
