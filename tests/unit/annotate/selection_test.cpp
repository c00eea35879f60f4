// Which functions and Fortran procedures are worth a span.
#include <fmt/format.h>

#include <random>

#include "annotate/fortran/procedures.h"
#include "fixture.h"

namespace dft::annotate::testing {
namespace {

// Whether `work` gets a span when it is called in a loop.
bool is_worth_span(const std::string& code) {
  const Project project(parse({{"a.cpp", code + "\nvoid run() { while (more) work(); }"}}));
  const Settings settings;
  const Function& work = *project.symbols().find("work")->functions.front();
  return Selection(project, settings, Destination::compiled_copy).choose(work, "").status ==
         Status::selected;
}

TEST(Listing, KnowsWhereInitAndFiniWouldGo) {
  const Sources sources{{"a.c", R"(int early(void) { return 0; }
int work(void) { return 0; }
int late(void) { return 0; }
int main(void) {
  early();
  MPI_Init(0, 0);
  if (work()) MPI_Finalize();
  else MPI_Finalize();
  return late();
})"}};
  const Listing listing = list_functions(parse(sources), selecting_everything());
  EXPECT_EQ(choices_in(listing),
            (Strings{"early: unsafe, cpu, can run before INIT (called by main, a.c:5)",
                     "work: selected, cpu, named by --only",
                     "late: unsafe, cpu, can run after FINI (called by main, a.c:9)",
                     "main: selected, cpu, named by --only"}));
  EXPECT_EQ(listing.project->files().front()->text().bytes(), sources.front().second);
}

TEST(Selection, TakesWhatCanTakeLong) {
  for (const char* code : {
           "static inline void work() { for (int i = 0; i < n; ++i) a[i] = 0; }",
           "void work() { for (auto& cell : cells) cell = 0; }",
           "#define N 100000\nvoid work() { for (int i = 0; i < N; ++i) a[i] = 0; }",
           "int rows = 2, n = 8; void work() { for (int i = 0; i < n; ++i) a[i] = 0; }",
           "void work() { for (i=0; i<8; ++i) for (j=0; j<8; ++j) for (k=0; k<8; ++k) ++a; }",
           "void work() { parallel_for(n, [&](int i) { a[i] = 0; }); }",
           "void clear() { for (int i = 0; i < n; ++i) a[i] = 0; } void work() { clear(); }",
           "void work() { fsync(1); }",
       }) {
    EXPECT_TRUE(is_worth_span(code)) << code;
  }
}

TEST(Selection, LeavesWhatIsBrief) {
  for (const char* code : {
           "void work() { a = 1; b = 2; c = 3; d = 4; e = 5; f = 6; }",
           "void work() { for (int i = 0; i < 8; ++i) a[i] = 0; }",
           "namespace hex { enum { corners = 8 }; } void work() { for (int i = 0; i < "
           "hex::corners; ++i) a[i] = 0; }",
           "const int n = 3; void work() { for (int i = 0; i <= n; ++i) a[i] = 0; }",
           R"(void work() { for (int i = 0; i < n; ++i) a[i] = 0; }
              void assemble() { for (i = 0; i < rows; ++i) for (j = 0; j < i; ++j) work(); })",
           "void work() { while (*p == ' ') ++p; }",
           "void grow() { for (int i = 0; i < n; ++i) a[i] = 0; } void work() { if (full) grow(); "
           "++n; }",
       }) {
    EXPECT_FALSE(is_worth_span(code)) << code;
  }
}

TEST(Comp, IsIoForAWrapperOfBothMpiIoAndFileCalls) {
  const Sources sources{{"a.c", R"(
void either(char* path) {
#ifdef MPI_PARALLEL
  MPI_File_open(world, path, mode, info, &file);
#else
  file = fopen(path, "rb");
#endif
}
void parallel(void) { if (MPI_File_sync(file)) { fputs("failed", stderr); fflush(stderr); } })"}};
  EXPECT_EQ(choices_in(list_functions(parse(sources), {})),
            (Strings{"either: selected, io, does I/O", "parallel: selected, comm, does I/O"}));
}

// Each procedure's name, with a + if it gets a span.
std::string outline(const std::string& text, const std::string& file = "a.f90") {
  Strings names;
  for (const fortran::Procedure& each : fortran::procedures_in(text, file)) {
    names.push_back(each.span_name + (fortran::is_selected(each, {}) ? "+" : ""));
  }
  return fmt::format("{}", fmt::join(names, " "));
}

std::string outline_of_body(const std::string& body) {
  return outline("subroutine s(u, n)\n" + body + "\nend");
}

TEST(Fortran, TakesWhatCanTakeLong) {
  for (const char* body :
       {"do i = 1, n\nx = 1\nend do", "do concurrent (i = 1:n)\nx = 1\nenddo", "real u(n)\nu = 0",
        "real, dimension(:) :: u\nx = sum(u)", "u(2:n) = 0", "use fields\nv = 0", "call other(u)",
        "if (n > 0) write (10) n", "where (u > 0) u = 0"}) {
    EXPECT_EQ(outline_of_body(body), "s+") << body;
  }
}

TEST(Fortran, LeavesWhatIsBrief) {
  for (const char* body : {"real u(n)\nu(1) = u(2) * size(u)", "real :: u(3)\nu(:) = 2 * u",
                           "write = 1", "print *, 'call a; read'",
                           "integer, parameter :: m = 4\nouter: do i = 1, m\nx = 1\nend do outer",
                           "do 10 i = 1, n\n10 continue\nx = 1", "if (n < 0) call mpi_abort(1)",
                           "!$acc routine seq\ncall other(u)"}) {
    EXPECT_EQ(outline_of_body(body), "s") << body;
  }
}

const std::string free_form = R"(module Grid ! subroutine no
  interface
    subroutine declared()
    end subroutine
  end interface
  interface both
    module procedure inner
  end interface
contains
  pure real(kind=8) &
    ! A comment.
    & function Area(r)
  end function
#ifdef OLD
  subroutine step(a)
#else
  subroutine step(a, b)
#endif
    call inner
  contains
    subroutine inner; read (5) x; end subroutine
  endsubroutine
  subroutine named() bind(c, name="InC")
  end subroutine
end module
call step(1)
end)";

TEST(Fortran, NamesProceduresAsTheirSpansAre) {
  for (const std::string& text : {free_form, "\xEF\xBB\xBF" + replaced(free_form, "\n", "\r\n")}) {
    for (const char* file : {"a.F90", "a.f"}) {
      EXPECT_EQ(outline(text, file), "grid::area grid::step+ inner+ InC MAIN+");
    }
  }
}

TEST(Fortran, ReadsFixedForm) {
  const std::string text =
      "C     SUBROUTINE NO\n      REAL*8 FUNC\n     &TION F(X)\n" +
      fmt::format("{:72}CARD0010\n", "      END") +
      "\tSUBROUTINE\n\t1 G\ncall it a comment\n      DO 10 I = 1, N\n   10 X = 1\n      END\n";
  for (const char* file : {"a.f", "a.f90"}) EXPECT_EQ(outline(text, file), "f g+");
}

TEST(Fortran, FindsOnlyLinesOfTheFileInDamagedText) {
  std::mt19937 random(1);
  constexpr std::string_view punctuation = "()&'\"!;:=,%\n\t 0#";
  for (int round = 0; round < 2000; ++round) {
    std::string text = free_form;
    for (int edit = 0; edit < 8; ++edit) {
      text.replace(random() % text.size(), random() % 6, 1,
                   punctuation[random() % punctuation.size()]);
    }
    const auto lines = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) + 1;
    for (const fortran::Procedure& each :
         fortran::procedures_in(text, round % 2 == 0 ? "a.f" : "a.f90")) {
      EXPECT_LE(each.line, lines) << text;
      EXPECT_FALSE(each.name.empty()) << text;
    }
  }
}

}  // namespace
}  // namespace dft::annotate::testing
