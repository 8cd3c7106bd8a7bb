#include "harness/emulator/run/grid.h"

namespace assay::emulator {

InstructionId RunningWarp::instruction_at(Position position) const {
  const Op& there = program_->ops[position.pc];
  return there.in_toolkit ? position.context->user_call.value_or(there.instruction)
                          : there.instruction;
}

void RunningWarp::abandon_block() {
  // Blocks that take turns may be waiting for it.
  if (is_alone_ && grid_->attempt->atomics == nullptr) throw Rerun::another_way;
  block_->abandoned = turn_over_ = interrupted_ = true;
}

Origin Warp::new_origin(std::string_view description, std::string_view advice) {
  const RunningWarp& self = running(*this);
  return self.grid().origin_at(self.instruction_at(self.at), description, advice);
}

std::list<std::any>& Warp::block_states() { return running(*this).block().states; }

u32 Warp::thread_index(unsigned lane) const { return kLanes * running(*this).index() + lane; }

std::string Warp::describe(unsigned lane) const {
  const RunningWarp& self = running(*this);
  const Launch& launch = self.grid().launch;
  return describe_thread(launch.grid, launch.block, self.block().id.index, thread_index(lane));
}

Finding Warp::finding(Kind kind, std::string message, std::string advice) const {
  const RunningWarp& self = running(*this);
  const Modules& modules = self.machine().modules;
  const InstructionId shown = self.instruction_at(self.at);
  Finding result = modules.finding(shown, kind, std::move(message), std::move(advice));
  result.details.front() =
      modules.site(self.op().instruction).text + "  (in " + self.program().name + ")";
  for (const Context* frame = self.at.context; frame->parent != nullptr; frame = frame->parent) {
    const Op& call = self.program().ops[frame->call];
    if (call.in_toolkit || call.instruction == shown || result.details.size() > 8) continue;
    result.details.push_back("called from " + modules.place(call.instruction));
  }
  return result;
}

void Warp::report(Finding finding) { running(*this).grid().report(std::move(finding)); }

void Warp::fail(Finding finding) { running(*this).grid().fail(std::move(finding)); }

void Warp::polled(Address address) {
  u64& signature = running(*this).poll_signature;
  signature = (3 * signature + address) | u64{1} << 63;
}

void Warp::changed_state() { ++running(*this).grid().epoch; }

void Warp::print(std::string_view text) {
  running(*this).grid().require_no_attempt();
  changed_state();
  const auto& print = running(*this).machine().options.print;
  if (print) print(text);
}

const Texture* Warp::texture(u64 handle) const {
  const auto& textures = running(*this).machine().textures;
  const auto found = textures.find(handle);
  return found == textures.end() ? nullptr : &found->second;
}

}  // namespace assay::emulator
