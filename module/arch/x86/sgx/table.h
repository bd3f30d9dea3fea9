/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the table of live SGX enclaves, for the other files in this folder.
 *
 * Each open file of the SGX driver is one enclave. The table's key is that file's
 * private data, which we only compare and never dereference.
 */
#ifndef PROVCAP_SGX_TABLE_H
#define PROVCAP_SGX_TABLE_H

#include "arch/enclave.h"

/* "module:" if the driver is a module, as a kprobe needs, and otherwise empty. */
extern char provcap_sgx_symbol_prefix[];

/* Any context. The caller holds the enclave's file open. */
bool provcap_enclave_open(const struct file *file);
void provcap_enclave_close(const void *key);
struct provcap_enclave *provcap_enclave_find(const void *key);

#endif
