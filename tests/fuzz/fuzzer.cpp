// libFuzzer's entry points. With FUZZ_TARGET set, the program fuzzes that target. Otherwise it
// writes the seeds of each target to a folder of its name, under the folder that it is given.

#include <cstdint>
#include <cstdlib>

#include "base/files.hpp"
#include "mutator.hpp"
#include "target.hpp"

namespace {

using namespace rowtalk;

fuzz::Target chosen;

void write_seeds(const fuzz::Target& target, const std::filesystem::path& folder) {
  make_private_folder(folder);
  for (size_t i = 0; i < target.seeds.size(); ++i) {
    write_private_file(folder / fmt::format("seed-{}", i), target.seeds[i]);
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const char* name = std::getenv("FUZZ_TARGET");
  for (const fuzz::Target& target : fuzz::all_targets()) {
    if (name != nullptr && target.name == name) chosen = target;
    if (name == nullptr && *count == 2) {
      write_seeds(target, std::filesystem::path((*arguments)[1]) / target.name);
    }
  }
  if (chosen.check == nullptr) std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  chosen.check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t room, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(bytes, size, room);
  char* text = reinterpret_cast<char*>(bytes);
  return fuzz::with_part_changed({text, size}, chosen, seed).copy(text, room);
}
