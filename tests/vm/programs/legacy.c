// SPDX-License-Identifier: GPL-2.0
/*
 * Copies "source" to "copy" through a pipe, and makes a few other calls. It is
 * built for 32 and 64 bits, with no C library.
 */
#include <asm/unistd.h>
#include <linux/fcntl.h>

static long call(long number, long a, long b, long c, long d)
{
#ifdef __i386__
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(a), "c"(b), "d"(c), "S"(d)
			 : "memory");
#else
	register long fourth __asm__("r10") = d;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(fourth)
			 : "rcx", "r11", "memory");
#endif
	if (number < 0)
		__builtin_trap();
	return number;
}

void start(void)
{
	static int ends[2];
	static char bytes[4];
	static long part[2] = { (long)bytes, sizeof(bytes) };
	long in = call(__NR_open, (long)"source", O_RDONLY, 0, 0);
	long out = call(__NR_open, (long)"draft", O_WRONLY | O_CREAT, 0600, 0);

	call(__NR_pipe, (long)ends, 0, 0, 0);
	call(__NR_sendfile, ends[1], in, 0, sizeof(bytes));
	call(__NR_vmsplice, ends[0], (long)part, 1, 0);
	call(__NR_write, out, (long)bytes, sizeof(bytes), 0);
	call(__NR_chmod, (long)"draft", 0640, 0, 0);
	call(__NR_rename, (long)"draft", (long)"copy", 0, 0);
	call(__NR_socket, 2, 1, 0, 0);
	call(__NR_unshare, 0x04000000, 0, 0, 0);
	call(__NR_exit_group, 0, 0, 0, 0);
}
