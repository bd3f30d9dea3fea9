// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the running kernel's description of its own types. The kernel exports nothing
 * that searches it, so we parse the copy in sysfs. The format is in the kernel's
 * Documentation/bpf/btf.rst.
 */
#include <linux/fs.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "btf.h"

#define BTF_PATH "/sys/kernel/btf/vmlinux"
#define BTF_SIZE_MAX SZ_64M
/* How many typedefs and qualifiers may lead to a type. */
#define ALIASES_MAX 32

/* The headers of an older kernel lack these kinds, but its BTF may come from a newer tool. */
#define KIND_DECL_TAG 17
#define KIND_TYPE_TAG 18
#define KIND_ENUM64 19

/* What follows each kind of type: so many bytes, and so many more for each of its members. */
static const struct {
	u8 fixed, each;
} trailers[KIND_ENUM64 + 1] = {
	[BTF_KIND_INT] = { sizeof(u32), 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	[KIND_DECL_TAG] = { sizeof(u32), 0 },
	[KIND_ENUM64] = { 0, 3 * sizeof(u32) },
};

/* Returns the size of what was read into @btf->bytes. Sysfs gives one page at a time. */
static ssize_t read_all(struct provcap_btf *btf, struct file *file)
{
	loff_t size = i_size_read(file_inode(file)), offset = 0;

	if (size < sizeof(struct btf_header) || size > BTF_SIZE_MAX)
		return -EINVAL;
	btf->bytes = vmalloc(size);
	if (!btf->bytes)
		return -ENOMEM;
	while (offset < size) {
		ssize_t count = kernel_read(file, btf->bytes + offset,
					    size - offset, &offset);

		if (count <= 0)
			return count ?: -EIO;
	}
	return size;
}

static int list_types(struct provcap_btf *btf, const void *next, size_t size)
{
	const void *end = next + size;

	btf->types = vmalloc(array_size(size / sizeof(struct btf_type) + 1,
					sizeof(*btf->types)));
	if (!btf->types)
		return -ENOMEM;
	for (btf->type_count = 1; next + sizeof(struct btf_type) <= end;
	     btf->type_count++) {
		const struct btf_type *type = next;
		u32 kind = BTF_INFO_KIND(type->info);

		if (kind >= ARRAY_SIZE(trailers))
			return -EINVAL;
		btf->types[btf->type_count] = type;
		next += sizeof(*type) + trailers[kind].fixed +
			trailers[kind].each * BTF_INFO_VLEN(type->info);
	}
	return next == end ? 0 : -EINVAL;
}

static int parse(struct provcap_btf *btf, size_t size)
{
	const struct btf_header *header = btf->bytes;
	u64 types = (u64)header->hdr_len + header->type_off;
	u64 strings = (u64)header->hdr_len + header->str_off;

	if (header->magic != BTF_MAGIC || types + header->type_len > size ||
	    !header->str_len || strings + header->str_len > size)
		return -EINVAL;
	btf->strings = btf->bytes + strings;
	btf->strings_size = header->str_len;
	if (btf->strings[btf->strings_size - 1])
		return -EINVAL;
	return list_types(btf, btf->bytes + types, header->type_len);
}

/* Returns -ENOENT if the kernel has no BTF. Only success needs provcap_btf_close(). */
int provcap_btf_open(struct provcap_btf *btf)
{
	struct file *file = filp_open(BTF_PATH, O_RDONLY, 0);
	ssize_t size;
	int error;

	if (IS_ERR(file))
		return PTR_ERR(file);
	*btf = (struct provcap_btf){};
	size = read_all(btf, file);
	filp_close(file, NULL);
	error = size < 0 ? size : parse(btf, size);
	if (error)
		provcap_btf_close(btf);
	return error;
}

void provcap_btf_close(struct provcap_btf *btf)
{
	vfree(btf->types);
	vfree(btf->bytes);
}

const char *provcap_btf_name(const struct provcap_btf *btf,
			     const struct btf_type *type)
{
	return type->name_off < btf->strings_size ?
		       btf->strings + type->name_off :
		       "";
}

/* The type with @id, without its typedefs and qualifiers. Returns NULL for void. */
const struct btf_type *provcap_btf_plain_type(const struct provcap_btf *btf,
					      u32 id)
{
	for (int i = 0; i < ALIASES_MAX && id && id < btf->type_count; i++) {
		const struct btf_type *type = btf->types[id];

		switch (BTF_INFO_KIND(type->info)) {
		case BTF_KIND_TYPEDEF:
		case BTF_KIND_VOLATILE:
		case BTF_KIND_CONST:
		case BTF_KIND_RESTRICT:
		case KIND_TYPE_TAG:
			id = type->type;
			break;
		default:
			return type;
		}
	}
	return NULL;
}
