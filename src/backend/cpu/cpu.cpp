#include "backend/cpu/cpu.hpp"
#include "backend/reference/reference.hpp"
namespace pf::cpu {
const backend::Backend& backend() { return reference::backend(); }
std::string description() { return "the reference, for now"; }
}  // namespace pf::cpu
