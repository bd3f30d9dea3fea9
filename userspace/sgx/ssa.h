/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the registers that the CPU saves when it interrupts a thread in an enclave. */
#ifndef PROVCAP_SSA_H
#define PROVCAP_SSA_H

#include <provcap/enclave.h>

#include "common/portable.h"
#include "registers.h"
#include "util/error.h"

/* Reads all @size bytes of the enclave at @address, or fails. */
typedef bool provcap_enclave_fetch(void *context, u64 address, void *bytes,
				   size_t size, GError **error);

/*
 * Replaces @registers with those in the most recent SSA frame of the thread control
 * structure at address @tcs. The frame has no segment selectors, so CS and SS are
 * kept.
 */
bool provcap_ssa_read(const struct provcap_enclave *enclave, u64 tcs,
		      provcap_enclave_fetch *fetch, void *context,
		      struct provcap_sgx_registers *registers, GError **error);

#endif
