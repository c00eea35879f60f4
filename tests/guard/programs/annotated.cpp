// C++ annotations that every release has, under a locale that groups digits.
#include <dftracer/dftracer.h>

#include <fstream>
#include <locale>
#include <string>

namespace {

struct Thousands : std::numpunct<char> {
  char do_thousands_sep() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

void store() {
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_FUNCTION_UPDATE("number", -1234567);
  DFTRACER_CPP_FUNCTION_UPDATE("freed", (std::string(40, 'k') + '"').c_str());
  DFTRACER_CPP_REGION_START(inner);
  DFTRACER_CPP_REGION_DYN_UPDATE(inner, "step", 5000);
  std::ofstream("stored") << 1234567;
  DFTRACER_CPP_REGION_END(inner);
}

void thrower() {
  DFTRACER_CPP_FUNCTION();
  throw 1;
}

}  // namespace

int main() {
  std::locale::global(std::locale(std::locale(), new Thousands));
  DFTRACER_CPP_INIT(nullptr, nullptr, nullptr);
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_METADATA(note, "colour", "\"blue\"");
  try {
    thrower();
  } catch (int) {
    store();
  }
  DFTRACER_CPP_FINI();
}
