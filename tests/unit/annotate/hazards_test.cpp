// Which expressions count as calls, and what the hazards that they pass on say and cost.
#include "fixture.h"

namespace dft::annotate::testing {
namespace {

Choice choice_for_save(const std::string& code, Destination destination = Destination::in_place) {
  const Project project(parse({{"a.cpp", code + "\nvoid save(int fd) { fsync(fd); }"}}));
  const Settings settings;
  const Function& save = *project.symbols().find("save")->functions.front();
  return Selection(project, settings, destination).choose(save, "");
}

bool has_pointer_call(const std::string& code) {
  const Project project(parse({{"a.cpp", code}}));
  const Function& function = *project.graph().functions().front();
  const NameUses found = UseScanner(project.symbols(), *function.file).of_function(function);
  return std::any_of(found.uses.begin(), found.uses.end(),
                     [](const NameUse& use) { return use.kind == NameUse::Kind::pointer_call; });
}

TEST(PointerCalls, AreNotSeenInWhatOnlyLooksLikeOne) {
  for (const std::string body : {
           "p = new double[n]();",
           "p = new unsigned char*[n][4]();",
           "p = new (std::nothrow) std::pair<int, std::vector<int>>[n]();",
           "q = new Cell; new (p) Cell();",
           "delete q; delete (p); delete[] (p);",
           "auto twice = [&](int i) { return 2 * i; };",
           "return [](int i) { return i; };",
           "x = operator[](n);",
           "void (*task)(int);",
           "char* (*tasks[2])(int);",
           "Real (*task)(int) = nullptr;",
           "p = (char* const)(q);",
           "size_t a = 1; b = size_t(n);",
           "std::string a; b = std::string(p);",
           "{ Cell cell(1); } { Cell cell(2); }",
           "x = sizeof(table[0](n)) + sizeof((*task)(n));",
           "decltype(table[0](n)) x;",
           "each([] { if (*p) (void)x; });",
       }) {
    EXPECT_FALSE(has_pointer_call("void f(int n) { " + body + " }")) << body;
  }
  EXPECT_FALSE(has_pointer_call("Grid::Grid(int n, int m) : n(n), m(m), cells{0} {}"));
  EXPECT_FALSE(has_pointer_call("int Old::rates[2] = {1, 2}; void New::f() { x = rates(0); }"));
  EXPECT_FALSE(has_pointer_call("Real Old::rate = 3e-17; void New::f() { x = rate(0); }"));
}

TEST(PointerCalls, AreSeenInEachForm) {
  for (const std::string body :
       {"task(1);", "(*task)(1);", "x = 2 * (*task)(1);", "table[n](1);", "table[n][0]();",
        "x = a > table[n](1);", "p = new double[table[n](1)];", "(*object->open)(1);",
        "(object->*method)(1);", "return (*task)(1);", "x = a ? b(1) : task(2);", "throw task(1);",
        "tables()[n](1);", "x = sizeof(int) * task(1);"}) {
    EXPECT_TRUE(has_pointer_call("void f(Task task) { " + body + " }")) << body;
  }
  EXPECT_TRUE(has_pointer_call("void f(Task task UNUSED) { task(1); }"));
  EXPECT_TRUE(has_pointer_call("Task task = table[0]; void f() { task(1); }"));
  EXPECT_TRUE(has_pointer_call("Grid::Grid(Task task) : n(task(1)) {}"));
}

TEST(Hazards, DoNotSpreadFromAGlobalThatAllocatesAnArray) {
  const Choice choice = choice_for_save(R"(
struct Array { explicit Array(int n) { p = new double[n](); } };
Array table(4);
void nothing() { save(1); }
void run() { start(&nothing); })");
  EXPECT_EQ(choice.status, Status::selected) << choice.reason;
}

TEST(Hazards, NameTheirCauseAndItsPlace) {
  EXPECT_EQ(choice_for_save("struct Log { Log() { save(1); } };\nLog journal(2);").reason,
            "can run when a global object is made or destroyed "
            "('journal' at a.cpp:2, through Log::Log)");
  EXPECT_EQ(choice_for_save("int status = (save(1), 0);").reason,
            "can run when a global object is made or destroyed ('status' at a.cpp:1)");
  EXPECT_EQ(choice_for_save("#define RUN(f) int ran = f(1)\nRUN(save);").reason,
            "may run before main, for a macro at file scope ('RUN' at a.cpp:2)");
  EXPECT_EQ(choice_for_save("void stop(int) { save(1); }\nvoid f() { signal(2, stop); }").reason,
            "can run in a signal handler (through stop, a.cpp:1)");
}

TEST(Hazards, OutsideMainLeaveACompiledCopyASpanForTheGuard) {
  for (const char* code : {"struct Log { ~Log() { save(1); } };\nLog journal;",
                           "__attribute__((constructor)) void early() { save(1); }",
                           "void late() { save(1); } void f() { atexit(late); }"}) {
    EXPECT_EQ(choice_for_save(code).status, Status::unsafe) << code;
    const Choice in_copy = choice_for_save(code, Destination::compiled_copy);
    EXPECT_EQ(in_copy.status, Status::selected) << code;
    EXPECT_TRUE(in_copy.is_guard_only) << code;
  }
}

}  // namespace
}  // namespace dft::annotate::testing
