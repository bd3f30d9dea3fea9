// SPDX-License-Identifier: GPL-2.0
/*
 * Compares the prototypes that hooks rely on with those in the running kernel's BTF.
 *
 * The compiler cannot check a site that no installed header declares, and a hook that took
 * the wrong argument for a pointer would crash the kernel. Sites in other modules, and
 * functions that the BTF leaves out, stay unchecked.
 */
#include <linux/bsearch.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "btf.h"
#include "method.h"

/* Whether @spelling, if it names a structure, names the one that @pointer points to. */
static bool has_same_target(const struct provcap_btf *btf,
			    const struct btf_type *pointer,
			    const char *spelling)
{
	const struct btf_type *target =
		provcap_btf_plain_type(btf, pointer->type);
	const char *name = strstr(spelling, "struct ");
	size_t length;

	if (!name || strstr(name, "**"))
		return true;
	if (!target)
		return false;
	name += strlen("struct ");
	length = str_has_prefix(name, provcap_btf_name(btf, target));
	return length && name[length] == ' ';
}

static bool has_shape(const struct provcap_btf *btf, u32 id,
		      const struct provcap_shape *shape)
{
	const struct btf_type *type = provcap_btf_plain_type(btf, id);

	if (!type)
		return false;
	if (BTF_INFO_KIND(type->info) == BTF_KIND_PTR)
		return shape->is_pointer &&
		       has_same_target(btf, type, shape->spelling);
	return !shape->is_pointer && type->size == shape->size;
}

static bool has_prototype(const struct provcap_btf *btf,
			  const struct btf_type *function,
			  const struct provcap_site *site)
{
	const struct btf_type *prototype =
		provcap_btf_plain_type(btf, function->type);
	const struct btf_param *parameters;

	if (!prototype ||
	    BTF_INFO_KIND(prototype->info) != BTF_KIND_FUNC_PROTO ||
	    BTF_INFO_VLEN(prototype->info) != site->parameter_count)
		return false;
	parameters = (const void *)(prototype + 1);
	for (size_t i = 0; i < site->parameter_count; i++) {
		if (!has_shape(btf, parameters[i].type, &site->parameters[i]))
			return false;
	}
	return !site->result || has_shape(btf, prototype->type, site->result);
}

static int compare_with_name(const void *name, const void *element)
{
	struct provcap_attachment *const *attachment = element;

	return strcmp(name, (*attachment)->site->name);
}

static int compare_names(const void *one, const void *other)
{
	struct provcap_attachment *const *attachment = one;

	return compare_with_name((*attachment)->site->name, other);
}

/* A function can be a site twice, for its entry and for its return. */
static void check_function(const struct provcap_btf *btf,
			   const struct btf_type *function,
			   struct provcap_attachment **sorted, size_t count)
{
	const char *name = provcap_btf_name(btf, function);

	if (!bsearch(name, sorted, count, sizeof(*sorted), compare_with_name))
		return;
	for (size_t i = 0; i < count; i++) {
		if (!compare_with_name(name, &sorted[i]) &&
		    !has_prototype(btf, function, sorted[i]->site))
			sorted[i]->differs = true;
	}
}

static int check_all(const struct provcap_btf *btf,
		     struct provcap_attachment *attachments, size_t count)
{
	struct provcap_attachment **sorted =
		kcalloc(count, sizeof(*sorted), GFP_KERNEL);
	size_t functions = 0;

	if (!sorted)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		if (attachments[i].site->parameters)
			sorted[functions++] = &attachments[i];
	}
	sort(sorted, functions, sizeof(*sorted), compare_names, NULL);
	for (u32 id = 1; id < btf->type_count; id++) {
		if (BTF_INFO_KIND(btf->types[id]->info) == BTF_KIND_FUNC)
			check_function(btf, btf->types[id], sorted, functions);
	}
	kfree(sorted);
	return 0;
}

/* Set @differs in each of @attachments whose function has another prototype than its hook. */
int provcap_check_prototypes(struct provcap_attachment *attachments,
			     size_t count)
{
	struct provcap_btf btf;
	int error = provcap_btf_open(&btf);

	if (error == -ENOMEM)
		return error;
	if (error) {
		pr_notice(
			"cannot read this kernel's BTF (error %d), so the prototypes of its internal functions are not checked\n",
			error);
		return 0;
	}
	error = check_all(&btf, attachments, count);
	provcap_btf_close(&btf);
	return error;
}
