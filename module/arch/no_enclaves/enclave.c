// SPDX-License-Identifier: GPL-2.0
/* Implements arch/enclave.h for arm64, and for kernels that are older than the SGX driver. */
#include "arch/enclave.h"

const struct file_operations *provcap_enclave_operations __read_mostly;

const struct provcap_site provcap_enclave_sites[] = { {} };

int provcap_enclaves_start(void)
{
	return 0;
}

void provcap_enclaves_stop(void)
{
}

struct provcap_node provcap_enclave_node(const void *key)
{
	return (struct provcap_node){};
}

int provcap_enclave_next(struct provcap_enclave_next *next)
{
	return -ENOENT;
}

int provcap_enclave_read(struct provcap_enclave_read *read)
{
	return read->length ? -EOPNOTSUPP : -EINVAL;
}
