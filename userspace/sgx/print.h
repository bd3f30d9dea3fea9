/* SPDX-License-Identifier: GPL-2.0 */
/* Formats the output of 'provcap sgx'. */
#ifndef PROVCAP_PRINT_H
#define PROVCAP_PRINT_H

#include <jansson.h>
#include <provcap/enclave.h>

#include "records/entry.h"
#include "registers.h"

/* Describes an enclave, with the same keys as the JSON of enclave records has. */
json_t *provcap_enclave_json(const struct provcap_enclave *enclave,
			     const struct provcap_origin *origin);
/* Prints as text what provcap_enclave_json() returned. */
void provcap_enclave_print(FILE *out, const json_t *enclave);
void provcap_print_hex(FILE *out, u64 address, const u8 *bytes, size_t size);
void provcap_print_registers(FILE *out,
			     const struct provcap_sgx_registers *registers);

#endif
