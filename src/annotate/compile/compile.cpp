#include "annotate/compile/compile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <sstream>

#include "annotate/compile/copies.h"
#include "annotate/compile/hooks.h"
#include "annotate/compile/objects.h"
#include "support/files.h"
#include "support/process.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

Words joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) append(all, part);
  return all;
}

// Runs a command as a wrapper should, but holds its messages back in `err`, since another attempt
// may follow.
ProcessResult run_holding_messages(const Words& command) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> messages(std::tmpfile(), std::fclose);
  if (!messages) return run_attached(Command(command));
  const int saved_stderr = dup(STDERR_FILENO);
  dup2(fileno(messages.get()), STDERR_FILENO);
  ProcessResult result = run_attached(Command(command));
  dup2(saved_stderr, STDERR_FILENO);
  close(saved_stderr);
  result.err.resize(static_cast<std::size_t>(lseek(fileno(messages.get()), 0, SEEK_END)));
  std::rewind(messages.get());
  result.err.resize(std::fread(result.err.data(), 1, result.err.size(), messages.get()));
  return result;
}

// A compiler that a signal has ended, as after Ctrl-C, is not tried again.
bool has_failed(const ProcessResult& result) {
  return result.ending == Ending::exited && result.code != 0;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Skips the long trail of includes that often comes before the first error. If the compiler does
// not speak English, the trail is shown.
Words first_errors(const std::string& messages) {
  Words lines = lines_of(messages);
  const auto error =
      std::find_if(lines.begin(), lines.end(), [](auto& line) { return contains(line, "error"); });
  if (error != lines.end()) lines.erase(lines.begin(), error);
  return first_few(std::move(lines));
}

Words explanation_of(const std::exception& error) {
  const auto* input_error = dynamic_cast<const InputError*>(&error);
  return input_error != nullptr ? lines_of(render(input_error->diagnostic())) : Words{error.what()};
}

Exactness exactness_for(const CompilerCall& call) {
  // A program is never checked again, and a compiler cache would keep a provisional object for
  // good.
  if (!call.stops_before_link || call.is_cached_outside) return Exactness::always;
  const std::vector<fs::path> objects = call.objects();
  std::error_code missing;
  const bool is_rebuild = !objects.empty() && fs::exists(objects.front(), missing);
  return is_rebuild ? Exactness::at_link : Exactness::unless_edited;
}

class AnnotatedCompile {
 public:
  explicit AnnotatedCompile(const CompilerCall& call)
      : call_(call), annotator_(exactness_for(call), warnings_) {}

  ProcessResult run(std::vector<Diagnostic>& diagnostics) {
    make_copies(Copies::Headers::annotated);
    plan_hooks();
    const bool is_plain = copied_.empty() && hooks_.options.empty();
    ProcessResult result = is_plain ? run_attached(Command(plain_command())) : compile_copies();
    result.err = copies_->paths().restore_in_text(std::move(result.err));
    std::fwrite(result.err.data(), 1, result.err.size(), stderr);
    // This is done after a failure too, or make would look for a copy that is gone.
    mend_side_outputs();
    if (result.ok()) {
      record_objects(call_, annotator_);
      append(diagnostics, warnings_);
      append(diagnostics, hooks_.warnings);
    }
    return result;
  }

 private:
  void make_copies(Copies::Headers headers) {
    copies_.emplace(call_, annotator_, headers);
    arguments_ = call_.arguments;
    copied_.clear();
    for (const CompilerInput& input : call_.sources()) {
      const std::string& source = call_.name_of(input);
      try {
        const std::optional<std::string> copy = copies_->copy_of(source);
        if (!copy) continue;
        arguments_[input.position] = *copy;
        copied_.push_back(source);
      } catch (const std::exception& error) {
        warn(source, explanation_of(error), {});
      }
    }
    // clang's compiled modules refer to their sources, and the copies will be gone.
    const Words embed{"-Xclang", "-fmodules-embed-all-files"};
    if (!copies_->has_module_unit()) return;
    const bool takes_embed = compiler_takes(embed);
    if (takes_embed) append(arguments_, embed);
  }

  void plan_hooks() {
    try {
      hooks_ = hooks_for(call_);
    } catch (const std::exception& error) {
      for (const CompilerInput& input : call_.fortran_sources()) {
        warn(call_.name_of(input), explanation_of(error), {});
      }
    }
  }

  Words plain_command() const { return joined({call_.driver, call_.flags, call_.arguments}); }

  // Colour goes first, so that the user can switch it off; the prefix maps go last, so that they
  // win.
  Words annotated_command(const Words& first) const {
    const Words maps =
        takes_gcc_options_ ? copies_->paths().compiler_options(call_.prefix_maps) : Words();
    return joined({call_.driver, first, call_.flags, arguments_, hooks_.options, maps});
  }

  // It is made again without our options if the compiler turns out not to take them.
  ProcessResult first_attempt() {
    const Words colour = Style::of(stderr).colour ? Words{"-fdiagnostics-color=always"} : Words();
    ProcessResult result = run_holding_messages(annotated_command(colour));
    if (!has_failed(result)) return result;
    takes_gcc_options_ = compiler_takes({"-ffile-prefix-map=a=b"});
    if (takes_gcc_options_) return result;
    return run_holding_messages(annotated_command({}));
  }

  ProcessResult compile_copies() {
    ProcessResult annotated = first_attempt();
    if (!has_failed(annotated)) return annotated;

    // The original tells whose fault it is, and has the messages that the user should see.
    ProcessResult plain = run_attached(Command(plain_command()));
    if (!plain.ok()) return plain;
    // It has passed the user's -Werror, so any warning that stopped the copy is about the
    // annotations.
    annotated = run_holding_messages(annotated_command({"-w"}));
    if (!has_failed(annotated)) return annotated;

    const Words evidence = first_errors(copies_->paths().restore_in_text(annotated.err));
    if (copies_->has_header()) {
      annotated = compile_without_header_copies(evidence);
      if (!has_failed(annotated)) return annotated;
    }
    return compile_originals(evidence);
  }

  // `evidence` is what the compiler said of the copies.
  ProcessResult compile_originals(const Words& evidence) {
    for (const std::string& source : copied_) {
      warn(source, joined({{"its annotated copy does not compile:"}, evidence}),
           "name the function in exclude-functions in .dft-annotate.toml");
    }
    for (const std::string& source : hooks_.sources) {
      warn(source,
           joined({{"it does not compile with gfortran's options for function hooks:"}, evidence}),
           "build with gfortran, or name the file in exclude-files in .dft-annotate.toml");
    }
    // The original has been compiled before, and its messages have been shown, but the failure
    // since then has removed the output.
    ProcessResult plain = run_holding_messages(plain_command());
    if (plain.ok()) plain.err.clear();
    return plain;
  }

  ProcessResult compile_without_header_copies(const Words& evidence) {
    const Words sources = copied_;
    // make_copies() finds the warnings again.
    warnings_.clear();
    make_copies(Copies::Headers::original);
    ProcessResult result = run_holding_messages(annotated_command({"-w"}));
    if (has_failed(result)) return result;
    warnings_.push_back({DiagnosticId::not_annotated,
                         fmt::format("the headers of {} are compiled without annotations",
                                     fmt::join(sources, ", ")),
                         joined({{"their annotated copies do not compile:"}, evidence}),
                         "name the header in exclude-files in .dft-annotate.toml"});
    return result;
  }

  // The compiler has to be asked, since behind a wrapper there may be any compiler, such as nvcc.
  bool compiler_takes(const Words& options) const {
    const TemporaryFolder folder("dft-cc");
    const fs::path empty = folder.path() / "empty.c";
    write_file(empty, "");
    return run_captured(Command(joined({call_.driver, options, {"-E", empty}}))).ok();
  }

  void warn(const std::string& source, Words evidence, std::string help) {
    warnings_.push_back({DiagnosticId::not_annotated,
                         fmt::format("{} is compiled without annotations", source),
                         std::move(evidence), std::move(help)});
  }

  // Makes the dependency files and JSON files name the originals, and the former the settings too.
  void mend_side_outputs() const {
    for (const fs::path& file : call_.depfiles()) {
      mend(file, [this](std::string rules) {
        rules = copies_->paths().restore_in_depfile(std::move(rules));
        for (const fs::path& settings : annotator_.settings_files()) {
          rules = with_prerequisite(rules, settings);
        }
        for (const fs::path& settings : hooks_.settings_files) {
          rules = with_prerequisite(rules, settings);
        }
        return rules;
      });
    }
    for (const std::string& file : call_.json_files) {
      mend(file,
           [this](std::string json) { return copies_->paths().restore_in_json(std::move(json)); });
    }
  }

  template <typename Mend>
  static void mend(const fs::path& file, Mend mended) {
    std::error_code missing;
    if (!fs::is_regular_file(file, missing)) return;
    const std::string before = read_file(file);
    const std::string after = mended(before);
    if (after != before) write_file(file, after);
  }

  const CompilerCall& call_;
  std::vector<Diagnostic> warnings_;
  Annotator annotator_;
  std::optional<Copies> copies_;
  Hooks hooks_;
  // The user's arguments, with copies in place of sources.
  Words arguments_;
  // The sources that have copies.
  Words copied_;
  bool takes_gcc_options_ = true;
};

}  // namespace

int compile_annotated(const CompilerCall& call, std::vector<Diagnostic>& diagnostics) {
  const ProcessResult result = AnnotatedCompile(call).run(diagnostics);
  if (result.ending == Ending::not_started) {
    diagnostics.push_back({DiagnosticId::compiler_missing,
                           fmt::format("{} {}", call.driver.front(), result.describe())});
  }
  return result.shell_status();
}

}  // namespace dft::annotate
