#include "harness/worker/server.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "harness/worker/entry_call.h"
#include "harness/worker/exits.h"
#include "harness/worker/file_copies.h"
#include "harness/worker/reference_call.h"
#include "harness/worker/volume_call.h"

namespace assay::worker {
namespace {

[[noreturn]] void run_program(LoadedLibrary& library, std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  expect_exit();
  const auto main_function = reinterpret_cast<int (*)(int, char**, char**)>(library.symbol());
  std::exit(main_function(static_cast<int>(words.size()), arguments.data(), environ));
}

Outcome answer(LoadedLibrary& library, const Request& request) {
  switch (request.action) {
    case Request::Action::list_gpus:
      return {.gpus = list_gpus()};
    case Request::Action::load:
      library.open_device(request.load);
      catch_exits();
      use_file_copies(request.file_copies);
      library.load(request);
      return {};
    case Request::Action::unload:
      library.unload();
      return {};
    case Request::Action::find_symbol:
      return find_symbol(library.handle(), request.load);
    case Request::Action::describe_reference:
      return describe_reference(library.handle(), request.load);
    case Request::Action::call_reference:
      return call_reference(library.handle(), request.load, request.call);
    case Request::Action::prepare_inputs:
      return prepare_inputs(library.handle(), request.load, request.call);
    case Request::Action::call_in_volume:
      library.begin(request);
      return call_in_volume(*library.runtime(), library.symbol(), request, library.heartbeat());
    case Request::Action::run_program:
      run_program(library, request.program_arguments);
    default:
      library.begin(request);
      if (symbolic::SymbolicDevice* device = library.symbolic_device())
        return call_symbolically(*library.runtime(), *device, library.symbol(), request.call);
      return call_entry_point(*library.runtime(), library.symbol(), request);
  }
}

}  // namespace

void serve() {
  // Never destroyed: pthread_exit unwinds this stack, and a forked child's exit would close the
  // GPU.
  static Channel& channel = *new Channel;
  static LoadedLibrary& library = *new LoadedLibrary(
      channel, [](const std::string& reason) { end_with({.cannot_run = reason}); });
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  catch_signals(channel, library);
  try {
    for (;;) {
      Outcome outcome = answer(library, channel.receive());
      std::fflush(stdout);
      library.collect(outcome);
      channel.send({.outcome = std::move(outcome)});
    }
  } catch (const DeviceLost&) {
    end_with({});
  } catch (const CannotRun& error) {
    end_with({.cannot_run = error.what()});
  } catch (const std::exception& error) {
    end_with_crash(fmt::format("the host code threw an exception: {}", error.what()));
  }
}

}  // namespace assay::worker
