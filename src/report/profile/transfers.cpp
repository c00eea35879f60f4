#include "report/profile/transfers.h"

#include <algorithm>

#include "support/text.h"

namespace dft::report {

Transfer Transfer::of(std::string_view function) {
  const auto is = [function](WordList names) { return is_one_of(function, names); };
  if (is({"read", "pread", "pread64", "readv", "preadv", "preadv64", "getline", "getdelim"})) {
    return {Size::result, true, false};
  }
  if (is({"write", "pwrite", "pwrite64", "writev", "pwritev", "pwritev64", "vfprintf"})) {
    return {Size::result, false, true};
  }
  if (is({"sendfile", "sendfile64", "copy_file_range"})) return {Size::result, true, true};
  if (is({"fread"})) return {Size::result_times_size, true, false};
  if (is({"fwrite"})) return {Size::result_times_size, false, true};
  if (is({"fgetc", "getc", "getc_unlocked"})) return {Size::one_byte, true, false};
  if (is({"fputc", "putc", "putc_unlocked"})) return {Size::one_byte, false, true};
  if (is({"fgets"})) return {Size::text_read, true, false};
  if (is({"fputs"})) return {Size::text_written, false, true};
  return {};
}

std::uint64_t Transfer::bytes(const trace::Event& event) const {
  switch (size) {
    case Size::result:
      return event.total("ret");
    case Size::result_times_size: {
      // Aggregated calls of several sizes give only a lower bound.
      const auto element = event.integer("size_min").value_or(event.integer("size").value_or(0));
      return event.total("ret") * static_cast<std::uint64_t>(std::max<std::int64_t>(element, 0));
    }
    case Size::one_byte:
      return event.tag_count != 0 && event.integer("ret").value_or(0) >= 0 ? event.calls : 0;
    case Size::text_read:
      return event.total("ret_len");
    case Size::text_written:
      return event.integer("ret").value_or(0) >= 0 ? event.total("str_len") : 0;
    case Size::none:
      break;
  }
  return 0;
}

}  // namespace dft::report
