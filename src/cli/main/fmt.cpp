// Compiles fmt's library part into the command. Debian has it only as a shared library, which would bring in the shared
// C++ library after all.
#include <fmt/format-inl.h>

template fmt::detail::thousands_sep_result<char> fmt::detail::thousands_sep_impl<char>(locale_ref);
template char fmt::detail::decimal_point_impl<char>(locale_ref);
