/* SPDX-License-Identifier: GPL-2.0 */
/* What the sgx command prints. */
#ifndef PROVCAP_PRINT_H
#define PROVCAP_PRINT_H

#include <jansson.h>
#include <provcap/enclave.h>
#include <sys/user.h>

#include "records/entry.h"

json_t *provcap_enclave_json(const struct provcap_enclave *enclave,
			     const struct provcap_origin *origin);
void provcap_enclave_print(FILE *out, const json_t *enclave);
void provcap_print_hex(FILE *out, u64 address, const u8 *bytes, size_t size);
void provcap_print_registers(FILE *out,
			     const struct user_regs_struct *registers);

#endif
