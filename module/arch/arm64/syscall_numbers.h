/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers the system calls that hooks ask about, for arm64 and for AArch32 programs.
 * Not every kernel has a header from which a module can take the latter.
 */
#ifndef PROVCAP_ARM64_SYSCALL_NUMBERS_H
#define PROVCAP_ARM64_SYSCALL_NUMBERS_H

#include <linux/limits.h>
#include <asm/unistd.h>

#define BOTH(name, aarch32) \
	PROVCAP_NR_##name = __NR_##name, PROVCAP_NR32_##name = (aarch32)
#define AARCH32_ONLY(name, aarch32) \
	PROVCAP_NR_##name = INT_MIN, PROVCAP_NR32_##name = (aarch32)

/* For chown and lchown, these are the calls that take 32-bit ids. */
enum {
	BOTH(connect, 283),
	BOTH(delete_module, 129),
	BOTH(execve, 11),
	BOTH(execveat, 387),
	BOTH(fchmodat, 333),
	BOTH(fchownat, 325),
	BOTH(linkat, 330),
	BOTH(mkdirat, 323),
	BOTH(mknodat, 324),
	BOTH(mount, 21),
	BOTH(mprotect, 125),
	BOTH(open_by_handle_at, 371),
	BOTH(openat, 322),
	BOTH(openat2, 437),
	BOTH(pkey_mprotect, 394),
	BOTH(process_vm_readv, 376),
	BOTH(process_vm_writev, 377),
	BOTH(ptrace, 26),
	BOTH(read, 3),
	BOTH(readv, 145),
	BOTH(renameat, 329),
	BOTH(renameat2, 382),
	BOTH(sendfile, 187),
	BOTH(symlinkat, 331),
	BOTH(truncate, 92),
	BOTH(umount2, 52),
	BOTH(unlinkat, 328),
	BOTH(utimensat, 348),
	BOTH(vmsplice, 343),
	BOTH(write, 4),
	BOTH(writev, 146),
	AARCH32_ONLY(chmod, 15),
	AARCH32_ONLY(chown, 212),
	AARCH32_ONLY(creat, 8),
	AARCH32_ONLY(lchown, 198),
	AARCH32_ONLY(link, 9),
	AARCH32_ONLY(mkdir, 39),
	AARCH32_ONLY(mknod, 14),
	AARCH32_ONLY(open, 5),
	AARCH32_ONLY(rename, 38),
	AARCH32_ONLY(rmdir, 40),
	AARCH32_ONLY(sendfile64, 239),
	AARCH32_ONLY(symlink, 83),
	AARCH32_ONLY(unlink, 10),
};

#undef BOTH
#undef AARCH32_ONLY

#endif
