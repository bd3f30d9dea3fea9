/* SPDX-License-Identifier: GPL-2.0 */
/* Defines the registers of a thread in an enclave. */
#ifndef PROVCAP_SGX_REGISTERS_H
#define PROVCAP_SGX_REGISTERS_H

/*
 * This is the order in which ptrace and core files have them on x86-64. The C library defines
 * it only for that processor, and the programs are built for others too.
 */
struct provcap_sgx_registers {
	unsigned long long r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8;
	unsigned long long rax, rcx, rdx, rsi, rdi, orig_rax, rip, cs, eflags,
		rsp, ss;
	unsigned long long fs_base, gs_base, ds, es, fs, gs;
};

#endif
