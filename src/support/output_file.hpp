#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace vmcost::support {

/// Throws InputError unless `bytes` could be written to `file`, which is left as it is. Call it before long work.
void check_writable(const std::filesystem::path& file, std::size_t bytes = std::size_t{64} << 10);

/// Replaces `file` in one step: a reader, a crash or a full disk finds the old contents or the new, never a part.
/// A link is followed and permissions are kept. A device or a pipe is simply written to. Throws std::system_error.
void replace_file(const std::filesystem::path& file, std::string_view contents);

}  // namespace vmcost::support
