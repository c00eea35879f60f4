/* Wheels from 2.1.0.post21 include this header but omit it. DFTracer's own headers need only the
 * levels.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#pragma GCC system_header

#if __has_include_next(<cpp-logger/logger.h>)
#include_next <cpp-logger/logger.h>
#elif !defined(DFTRACER_KIT_LOGGER_LEVELS)
#define DFTRACER_KIT_LOGGER_LEVELS

/* DFTracer's headers count on the real one for these. */
#include <cstdint>
#include <stdexcept>
#include <string>

namespace cpplogger {
enum LoggerType {
  CPP_LOGGER_NONE,
  CPP_LOGGER_PRINT,
  CPP_LOGGER_ERROR,
  CPP_LOGGER_WARN,
  CPP_LOGGER_INFO,
  CPP_LOGGER_DEBUG,
  CPP_LOGGER_TRACE
};
}
#endif
