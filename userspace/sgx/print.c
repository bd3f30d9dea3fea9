// SPDX-License-Identifier: GPL-2.0
/* Prints enclaves, their memory and their registers. */
#include <glib.h>
#include <sodium.h>

#include "print.h"

#define ROW 16

static json_t *hash_json(const u8 *hash)
{
	char text[65];

	return json_string(
		sodium_bin2hex(text, sizeof(text), hash, sizeof(text) / 2));
}

json_t *provcap_enclave_json(const struct provcap_enclave *enclave,
			     const struct provcap_origin *origin)
{
	json_t *json, *tcs = json_array();
	char id[PROVCAP_NODE_ID_MAX];

	provcap_node_id(id, &enclave->node, origin);
	for (u32 i = 0; i < MIN(enclave->tcs_count, PROVCAP_ENCLAVE_TCS_MAX);
	     i++)
		json_array_append_new(
			tcs, json_sprintf("0x%llx",
					  enclave->base + enclave->tcs[i]));
	/* clang-format off */
	json = json_pack("{ss si so sI so sb sb sb so sb}",
		"id", id,
		"pid", enclave->pid,
		"base", json_sprintf("0x%llx", enclave->base),
		"size", enclave->size,
		"attributes", json_sprintf("0x%llx", enclave->attributes),
		"debug", enclave->state & PROVCAP_ENCLAVE_DEBUG,
		"initialized", enclave->state & PROVCAP_ENCLAVE_INITIALIZED,
		"provisioned", enclave->state & PROVCAP_ENCLAVE_PROVISIONED,
		"tcs", tcs,
		"more_tcs", enclave->state & PROVCAP_ENCLAVE_MORE_TCS);
	if (enclave->state & PROVCAP_ENCLAVE_INITIALIZED)
		json_object_update_new(json, json_pack("{so so si si}",
			"mrenclave", hash_json(enclave->mrenclave),
			"mrsigner", hash_json(enclave->mrsigner),
			"product_id", enclave->product_id,
			"svn", enclave->svn));
	/* clang-format on */
	return json;
}

void provcap_enclave_print(FILE *out, const json_t *enclave)
{
#define TEXT(key) json_string_value(json_object_get(enclave, key))
#define NUMBER(key) json_integer_value(json_object_get(enclave, key))
	fprintf(out, "%s enclave of pid %lld at %s, %lld KiB, %zu TCS\n",
		json_is_true(json_object_get(enclave, "debug")) ? "debug" :
								  "production",
		NUMBER("pid"), TEXT("base"), NUMBER("size") / 1024,
		json_array_size(json_object_get(enclave, "tcs")));
	fprintf(out, "  id         %s\n", TEXT("id"));
	if (TEXT("mrenclave"))
		fprintf(out,
			"  MRENCLAVE  %s\n  MRSIGNER   %s\n  product    %lld, SVN %lld\n",
			TEXT("mrenclave"), TEXT("mrsigner"),
			NUMBER("product_id"), NUMBER("svn"));
	else
		fprintf(out, "  not initialised\n");
}

void provcap_print_hex(FILE *out, u64 address, const u8 *bytes, size_t size)
{
	for (size_t row = 0; row < size; row += ROW) {
		char digits[3 * ROW + 1] = "", text[ROW + 1] = "";

		for (size_t i = 0; i < ROW && row + i < size; i++) {
			snprintf(digits + 3 * i, 4, "%02x ", bytes[row + i]);
			text[i] = (char)(g_ascii_isprint(bytes[row + i]) ?
						 bytes[row + i] :
						 '.');
		}
		fprintf(out, "%016llx  %-48s |%s|\n", address + row, digits,
			text);
	}
}

void provcap_print_registers(FILE *out,
			     const struct provcap_sgx_registers *registers)
{
	/* clang-format off */
#define REGISTER(name) { #name, registers->name }
	const struct { const char *name; u64 value; } all[] = {
		REGISTER(rax), REGISTER(rbx), REGISTER(rcx), REGISTER(rdx), REGISTER(rsi),
		REGISTER(rdi), REGISTER(rbp), REGISTER(rsp), REGISTER(r8), REGISTER(r9),
		REGISTER(r10), REGISTER(r11), REGISTER(r12), REGISTER(r13), REGISTER(r14),
		REGISTER(r15), REGISTER(rip), REGISTER(eflags), REGISTER(fs_base),
		REGISTER(gs_base),
	};
	/* clang-format on */

	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		fprintf(out, "%-8s 0x%016llx\n", all[i].name, all[i].value);
}
