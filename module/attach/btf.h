/* SPDX-License-Identifier: GPL-2.0 */
/* Declares a reader of the running kernel's BTF. All of it runs in process context. */
#ifndef PROVCAP_BTF_H
#define PROVCAP_BTF_H

#include <linux/types.h>
#include <uapi/linux/btf.h>

struct provcap_btf {
	void *bytes;
	const char *strings;
	u32 strings_size;
	const struct btf_type *
		*types; /* by id. That of void is zero, and has no entry. */
	u32 type_count;
};

int provcap_btf_open(struct provcap_btf *btf);
void provcap_btf_close(struct provcap_btf *btf);
const char *provcap_btf_name(const struct provcap_btf *btf,
			     const struct btf_type *type);
const struct btf_type *provcap_btf_plain_type(const struct provcap_btf *btf,
					      u32 id);

#endif
