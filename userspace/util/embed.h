/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a file into the program as a string, so that a copy of the program works by itself. */
#ifndef PROVCAP_EMBED_H
#define PROVCAP_EMBED_H

/* @path is from the top of the project. The Makefile must list it as a prerequisite. */
#define PROVCAP_EMBED(name, path)                                   \
	extern const char(name)[];                                  \
	__asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path \
		"\"\n.byte 0\n"                                     \
		".popsection")

#endif
