// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a thread's saved registers in the state save area (SSA) of an enclave.
 *
 * The enclave's author chooses every offset that is read here, so each is checked
 * before it is used.
 */
#include "ssa.h"

#define PAGE 4096

/* The first fields of a thread control structure (TCS), as the CPU defines them. */
struct tcs_start {
	u64 state;
	u64 flags;
	u64 ossa; /* the offset of the first frame */
	u32 cssa; /* how many frames are in use */
	u32 nssa; /* how many frames there are */
};

/* The general registers, which the CPU saves at the end of each SSA frame. */
struct gprsgx {
	u64 rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi;
	u64 r8, r9, r10, r11, r12, r13, r14, r15;
	u64 rflags, rip, outside_rsp, outside_rbp, exit_information;
	u64 fs_base, gs_base;
};

_Static_assert(sizeof(struct gprsgx) == 184, "fixed by the CPU");

static bool is_tcs(const struct provcap_enclave *enclave, u64 offset)
{
	for (u32 i = 0; i < MIN(enclave->tcs_count, PROVCAP_ENCLAVE_TCS_MAX);
	     i++) {
		if (enclave->tcs[i] == offset)
			return true;
	}
	return enclave->state & PROVCAP_ENCLAVE_MORE_TCS &&
	       offset % PAGE == 0 && offset < enclave->size;
}

static bool find_frame_end(const struct provcap_enclave *enclave,
			   const struct tcs_start *tcs, u64 *end,
			   GError **error)
{
	if (!tcs->cssa)
		return provcap_fail(error, "its TCS has no saved frame");
	if (tcs->cssa > tcs->nssa)
		return provcap_fail(
			error, "its TCS claims frame %u of %u, which cannot be",
			tcs->cssa, tcs->nssa);
	if (!enclave->ssa_frame_pages || tcs->ossa % PAGE ||
	    __builtin_mul_overflow((u64)enclave->ssa_frame_pages * PAGE,
				   (u64)tcs->cssa, end) ||
	    __builtin_add_overflow(*end, tcs->ossa, end) ||
	    *end > enclave->size)
		return provcap_fail(
			error,
			"its TCS puts frame %u, from offset 0x%llx, outside the enclave's pages",
			tcs->cssa, tcs->ossa);
	return true;
}

bool provcap_ssa_read(const struct provcap_enclave *enclave, u64 tcs,
		      provcap_enclave_fetch *fetch, void *context,
		      struct provcap_sgx_registers *registers, GError **error)
{
	struct tcs_start start;
	struct gprsgx saved;
	u64 end = 0;

	if (!is_tcs(enclave, tcs - enclave->base))
		return provcap_fail(error, "0x%llx is not a TCS of the enclave",
				    tcs);
	if (!fetch(context, tcs, &start, sizeof(start), error) ||
	    !find_frame_end(enclave, &start, &end, error) ||
	    !fetch(context, enclave->base + end - sizeof(saved), &saved,
		   sizeof(saved), error))
		return false;
	/* clang-format off */
	*registers = (struct provcap_sgx_registers){
		.rax = saved.rax, .rbx = saved.rbx, .rcx = saved.rcx, .rdx = saved.rdx,
		.rsi = saved.rsi, .rdi = saved.rdi, .rbp = saved.rbp, .rsp = saved.rsp,
		.r8 = saved.r8, .r9 = saved.r9, .r10 = saved.r10, .r11 = saved.r11,
		.r12 = saved.r12, .r13 = saved.r13, .r14 = saved.r14, .r15 = saved.r15,
		.rip = saved.rip, .eflags = saved.rflags,
		.fs_base = saved.fs_base, .gs_base = saved.gs_base,
		.cs = registers->cs, .ss = registers->ss, .orig_rax = U64_MAX,
	};
	/* clang-format on */
	return true;
}
