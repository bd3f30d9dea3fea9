// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the search for a thread's saved registers in an enclave.
 *
 * The input gives the enclave's size, its frame size and its thread control
 * structure (TCS). Whatever they are, nothing outside the enclave may be read.
 */
#include "sgx/ssa.h"

#include "fuzz.h"

#define BASE 0x7f0000000000

struct input {
	u32 pages;
	u32 frame_pages;
	u64 tcs;
	u8 memory[184]; /* the bytes that every read returns */
};

static bool fetch(void *context, u64 address, void *bytes, size_t size,
		  GError **error)
{
	const struct input *input = context;

	g_assert_true(address >= BASE &&
		      address - BASE <= input->pages * 4096ULL &&
		      size <= input->pages * 4096ULL - (address - BASE));
	memcpy(bytes, input->memory, size);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct provcap_enclave enclave = { .base = BASE,
					   .state = PROVCAP_ENCLAVE_MORE_TCS };
	struct provcap_sgx_registers registers = { 0 };
	g_autoptr(GError) error = NULL;
	struct input input = { 0 };

	memcpy(&input, bytes, MIN(size, sizeof(input)));
	enclave.size = input.pages * 4096ULL;
	enclave.ssa_frame_pages = input.frame_pages;
	g_assert_true(provcap_ssa_read(&enclave, BASE + input.tcs, fetch,
				       &input, &registers, &error) == !error);
	return 0;
}
