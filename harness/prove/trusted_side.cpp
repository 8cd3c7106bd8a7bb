#include "harness/prove/trusted_side.h"

#include "harness/contracts/user.h"
#include "harness/plan/reference_ptx.h"
#include "harness/symbolic/device.h"

namespace assay::prove {
namespace {

bool is_trusted_kernel(const Contract& contract) {
  return contract.user_algorithm && contract.user_algorithm->judge == UserAlgorithm::Judge::kernel;
}

symbolic::Run run_trusted_kernel(Session& session, const UserAlgorithm& user, const Call& call) {
  const Job job{.load = {.capabilities = {{user.capability, user.capability}},
                         .library = user.library,
                         .may_overlap = user.may_overlap,
                         .modules = user.ptx,
                         .library_folders = user.library_folders,
                         .symbol = "assay_" + user.name,
                         .probe = Probe::terms},
                .timeout_seconds = user.timeout_seconds};
  return session.execute_symbolically(job, call).run;
}

symbolic::Run run_host_code(Session& session, const PortablePtx& code, const char* kernel,
                            const Call& call, Role results) {
  const Semaphore::Held core(session.cores());
  return symbolic::run_portable({code.ptx, kernel, kWideRemainder, kWideQuotient}, call, results);
}

}  // namespace

TrustedSide run_trusted_side(Session& session, const Variant& variant, const Contract& contract,
                             const Call& call) {
  TrustedSide side;
  try {
    const bool needs_ptx = !is_trusted_kernel(contract) || prepares_inputs(contract);
    const PortablePtx code = needs_ptx ? reference_ptx(variant, contract) : PortablePtx();
    side.reference = is_trusted_kernel(contract)
                         ? run_trusted_kernel(session, *contract.user_algorithm, call)
                         : run_host_code(session, code, kReferenceKernel, call, Role::output);
    if (!code.prepares) return side;
    Call inputs = call;
    std::erase_if(inputs.arguments,
                  [](const CallArgument& one) { return one.role == Role::output; });
    side.prepare = run_host_code(session, code, kPrepareKernel, inputs, Role::input);
  } catch (const CannotRun& error) {
    side.cannot_run = error.what();
  }
  return side;
}

std::string trusted_name(const Contract& contract) {
  const bool has_file = contract.user_algorithm && !contract.user_algorithm->file.empty();
  return has_file ? contract.user_algorithm->file : "assay's reference";
}

}  // namespace assay::prove
