#include "harness/symbolic/accesses.h"

#include <algorithm>
#include <utility>

#include "harness/symbolic/conflicts.h"

namespace assay::symbolic {
namespace {

const Value kAlways(1, 1);

Address generic_address(const Op& op, std::uint64_t base) {
  const Address address = base + op.offset;
  const auto within_window = static_cast<std::uint32_t>(address);
  if (op.space == ptx::Space::shared) return kSharedWindow + within_window;
  const bool is_own_parameter = op.space == ptx::Space::param && address == within_window;
  return op.space == ptx::Space::local || is_own_parameter ? kLocalWindow + within_window : address;
}

void require_aligned(Address address, std::size_t bytes) {
  if (address % bytes != 0) throw Refusal("an access is misaligned");
}

std::vector<AddressRange> sorted_and_merged(std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  std::vector<AddressRange> merged;
  for (const AddressRange range : ranges) {
    if (merged.empty() || merged.back().end < range.begin) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  return merged;
}

void count_poll(Thread& thread, Address address) {
  constexpr std::uint32_t kMostPolls = 10'000;
  thread.polls = std::exchange(thread.polled, address) == address ? thread.polls + 1 : 0;
  if (thread.polls > kMostPolls) throw OutOfBudget("a thread polls memory to wait for another");
}

}  // namespace

std::span<Cell> local_cells(Path& path, std::uint32_t address, std::size_t bytes) {
  const std::size_t depth = (address >> kFrameBits) - 1, offset = address % kInParameters;
  if (depth < path.stack.size()) {
    Frame& frame = path.stack[depth];
    std::vector<Cell>& cells = (address & kInParameters) != 0 ? frame.parameters : frame.locals;
    if (offset + bytes <= cells.size()) return std::span(cells).subspan(offset, bytes);
  }
  throw Refusal("an access is out of bounds");
}

void Accesses::note(std::vector<AddressRange>& ranges, Address address, std::size_t bytes) const {
  if (!wants_footprint_ || address < kFirstGlobal) return;
  if (ranges.empty() || ranges.back().end != address) ranges.push_back({address, address});
  ranges.back().end += bytes;
  if (ranges.size() == ranges.capacity() && ranges.size() > 1 << 16) {
    ranges = sorted_and_merged(std::move(ranges));
    ranges.reserve(2 * ranges.size());
  }
}

Footprint Accesses::footprint() {
  return {sorted_and_merged(footprint_.read), sorted_and_merged(footprint_.written)};
}

Value Accesses::peek(Path& path, Address address, std::size_t bytes) {
  terms::Graph& graph = machine_.graph;
  if (in_window(address, kLocalWindow)) return value_in(graph, local_cells(path, address, bytes));
  const std::span<Cell> held = machine_.memory.page(address, bytes).at(address, bytes);
  if (path.stores.empty()) return value_in(graph, held);
  define_cells(graph, held);
  std::array<Cell, 16> cells;
  for (std::size_t i = 0; i < bytes; ++i) {
    const auto stored = path.stores.find(address + i);
    cells[i] = stored != path.stores.end() ? stored->second : held[i];
  }
  return value_in(graph, std::span(cells).first(bytes));
}

Value Accesses::read(Path& path, const Op& op, Address address, std::size_t bytes) {
  if (!in_window(address, kLocalWindow) && machine_.checks_conflicts) {
    Memory::Page& page = machine_.memory.page(address, bytes);
    if (!page.region->is_read_only) {
      Conflicts{machine_.memory, machine_.ordering, page, path.thread->index()}.read(
          address, bytes, op.is_read_only);
    }
    note(footprint_.read, address, bytes);
  }
  return peek(path, address, bytes);
}

void Accesses::write(Path& path, Address address, const Value& value, const Value& happens) {
  const std::size_t bytes = value.width() / 8;
  std::array<Cell, 16> room;
  const std::span<Cell> cells = std::span(room).first(bytes);
  put_value(happens.is_known() ? value : select(happens, value, peek(path, address, bytes)), cells);
  if (in_window(address, kLocalWindow)) {
    std::ranges::copy(cells, local_cells(path, address, bytes).begin());
    return;
  }
  Memory::Page& page = machine_.memory.page_to_write(address, bytes);
  const bool is_whole = path.thread->is_whole();
  if (machine_.checks_conflicts) {
    Conflicts{machine_.memory, machine_.ordering, page, path.thread->index()}.write(
        address, bytes, cells.first(is_whole && happens.is_known() ? bytes : 0));
    note(footprint_.written, address, bytes);
  }
  for (std::size_t i = 0; i < bytes; ++i)
    (is_whole ? page.at(address, bytes)[i] : path.stores[address + i]) = cells[i];
}

Accesses::Targets Accesses::targets_of(const Op& op, const Value& address) {
  constexpr std::size_t kMostRemembered = 256;
  if (!choices_.contains(address.term())) {
    std::optional<terms::Choices> found = terms::choices_of(machine_.graph, address.term());
    if (!found) throw Refusal("an address depends on too many bits of the data");
    if (choices_.size() == kMostRemembered) choices_.clear();
    choices_[address.term()] = std::move(*found);
  }
  const terms::Choices& choices = choices_[address.term()];
  Targets targets{{machine_.graph, choices.index}, choices.values};
  const Wide last = machine_.graph[choices.index].max;
  for (std::size_t place = 0; place < targets.addresses.size(); ++place) {
    // A null pointer must be refused, and not taken for an index that never occurs.
    const Address generic = std::max<Address>(generic_address(op, choices.values[place]), 1);
    targets.addresses[place] = place <= last ? generic : 0;
  }
  return targets;
}

void Accesses::for_each_target(Path& path, const Targets& targets, std::size_t bytes,
                               const std::function<void(std::size_t)>& visit) {
  Value refused(1, 0);
  std::string reason;
  for (std::size_t place = 0; place < targets.addresses.size(); ++place) {
    if (targets.addresses[place] == 0) continue;
    try {
      require_aligned(targets.addresses[place], bytes);
      visit(place);
    } catch (const Refusal& refusal) {
      refused = refused | equal(targets.index, targets.index.like(place));
      if (reason.empty()) reason = refusal.what();
    }
  }
  if (!reason.empty()) machine_.forbid(path.thread->condition_of(path) & refused, reason);
}

Value Accesses::read_chosen(Path& path, const Op& op, Targets targets, std::size_t element) {
  constexpr std::size_t kMostRemembered = 4096;
  terms::Graph& graph = machine_.graph;
  const unsigned bits = op.out[element].bits, bytes = bits / 8;
  if (std::exchange(table_version_, machine_.memory.table_version()) != table_version_ ||
      tables_.size() == kMostRemembered)
    tables_.clear();
  const unsigned shape = (bits * 8 + element) * 2 + (op.is_read_only ? 1 : 0);
  const std::tuple key(path.thread->index(), machine_.ordering.time(), shape, targets.addresses);
  bool lasts = path.thread->is_whole();
  if (const auto known = tables_.find(key); lasts && known != tables_.end())
    return {graph, graph.read(known->second, targets.index.in(graph))};

  std::vector<terms::Term> cells(targets.addresses.size(), graph.constant(bits, 0));
  const std::size_t refusals = machine_.forbidden.size();
  for_each_target(path, targets, bytes * op.out.size(), [&](std::size_t place) {
    const Address address = targets.addresses[place] + element * bytes;
    cells[place] = read(path, op, address, bytes).in(graph);
    lasts = lasts && !in_window(address, kLocalWindow);
    if (lasts) machine_.memory.page(address).is_in_table = true;
  });
  const terms::Term table = graph.table(cells);
  if (lasts && refusals == machine_.forbidden.size()) tables_[key] = table;
  return {graph, graph.read(table, targets.index.in(graph))};
}

void Accesses::load(Path& path, const Op& op, const Value& address, std::span<Value> out) {
  const Value base = machine_.followed(address);
  if (!base.is_known()) {
    const Targets targets = targets_of(op, base);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = read_chosen(path, op, targets, i);
    return;
  }
  const Address first = generic_address(op, base.number());
  const std::size_t bytes = op.out[0].bits / 8;
  require_aligned(first, bytes * out.size());
  if (op.may_poll) count_poll(*path.thread, first);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = read(path, op, first + i * bytes, bytes);
}

void Accesses::store(Path& path, const Op& op, std::span<const Value> in) {
  const std::size_t bytes = in[1].width() / 8, all_bytes = bytes * (in.size() - 1);
  const auto store_at = [&](Address first, const Value& happens) {
    for (std::size_t i = 1; i < in.size(); ++i)
      write(path, first + (i - 1) * bytes, in[i], happens);
  };
  path.thread->polls = 0;
  const Value base = machine_.followed(in[0]);
  if (base.is_known()) {
    const Address first = generic_address(op, base.number());
    require_aligned(first, all_bytes);
    return store_at(first, kAlways);
  }
  const Targets targets = targets_of(op, base);
  for_each_target(path, targets, all_bytes, [&](std::size_t place) {
    const Value happens = equal(targets.index, targets.index.like(place));
    if (!happens.is_same({1, 0})) store_at(targets.addresses[place], happens);
  });
}

Value Accesses::update_at(Path& path, const Op& op, Address address, std::span<Value> in,
                          const Value& happens) {
  const std::size_t bytes = in[1].width() / 8;
  const bool is_held_back =
      path.stores.lower_bound(address) != path.stores.lower_bound(address + bytes);
  if (op.reduction == 0 || is_held_back || in_window(address, kLocalWindow)) {
    in[0] = read(path, op, address, bytes);
    write(path, address, op.meaning(in.data()), happens);
    return in[0];
  }
  // Other threads may update the same word before this one's paths join, so it goes in at once.
  Memory::Page& page = machine_.memory.page_to_write(address, bytes);
  if (machine_.checks_conflicts) {
    Conflicts{machine_.memory, machine_.ordering, page, path.thread->index()}.reduce(address, bytes,
                                                                                     op.reduction);
    note(footprint_.written, address, bytes);
  }
  in[0] = value_in(machine_.graph, page.at(address, bytes));
  const Value applies = path.thread->condition_of(path) & happens;
  put_value(select(applies, op.meaning(in.data()), in[0]), page.at(address, bytes));
  return in[0];
}

Value Accesses::update(Path& path, const Op& op, std::span<Value> in) {
  const std::size_t bytes = in[1].width() / 8;
  const Value base = machine_.followed(in[0]);
  if (base.is_known()) {
    const Address address = generic_address(op, base.number());
    require_aligned(address, bytes);
    if (op.reduction == 0) count_poll(*path.thread, address);
    return update_at(path, op, address, in, kAlways);
  }
  const Targets targets = targets_of(op, base);
  Value old = in[1].like(0);
  for_each_target(path, targets, bytes, [&](std::size_t place) {
    const Value happens = equal(targets.index, targets.index.like(place));
    if (happens.is_same({1, 0})) return;
    const Value held = update_at(path, op, targets.addresses[place], in, happens);
    if (op.reduction == 0) old = select(happens, held, old);
  });
  return old;
}

void Accesses::fetch_texel(Path& path, const Op& op, std::span<const Value> in,
                           std::span<Value> out) {
  const auto found = machine_.textures.find(in[0].number());
  if (!in[0].is_known() || found == machine_.textures.end())
    throw Refusal("a texture object does not exist, or depends on the data");
  const Texture& texture = found->second;
  if (texture.height != 0 || texture.channel_bits != 32 || texture.width >= 1U << 31 ||
      texture.format == Texture::Format::floating)
    throw Refusal("a proof takes only textures of 32-bit integers in linear memory");
  const Value index = in[1], is_inside = less(index, index.like(texture.width));
  const Value texel = resize(select(is_inside, index, index.like(0)), 64);
  Op channels = op;
  channels.out.resize(texture.channels);
  load(path, channels, texel.like(texture.data) + texel * texel.like(4 * texture.channels),
       out.first(texture.channels));
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = i < channels.out.size() ? select(is_inside, out[i], index.like(0))
                                     : Value(machine_.graph, machine_.graph.unknown(32));
  }
}

}  // namespace assay::symbolic
