/* dft-cc includes this when ccache runs it. For a source that mentions __TIME__, even in a comment,
 * ccache runs the preprocessor instead of trusting the files that it has seen before.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
