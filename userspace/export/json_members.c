// SPDX-License-Identifier: GPL-2.0
/* Keeps the members of each group in a list, and copies them out in that order. */
#include "json_members.h"

static void free_member(void *data)
{
	g_free(((struct provcap_member *)data)->label);
	g_free(data);
}

void provcap_members_init(struct provcap_members *members)
{
	*members = (struct provcap_members){
		.by_path = g_hash_table_new_full(g_str_hash, g_str_equal,
						 g_free, free_member),
		.values = g_string_new(NULL),
		.text = g_string_new(NULL),
	};
}

void provcap_members_clear(struct provcap_members *members)
{
	g_hash_table_unref(members->by_path);
	g_string_free(members->values, TRUE);
	g_string_free(members->text, TRUE);
}

static struct provcap_member *find_or_add(struct provcap_members *members,
					  struct provcap_member *group,
					  const char *key)
{
	g_autofree char *path = g_strdup_printf("%p %s", group, key);
	struct provcap_member *member =
		g_hash_table_lookup(members->by_path, path);

	if (member)
		return member;
	member = g_new0(struct provcap_member, 1);
	member->label = g_strdup_printf("\"%s\":", key);
	member->label_size = strlen(member->label);
	member->group = group;
	group->is_group = true;
	g_hash_table_insert(members->by_path, g_steal_pointer(&path), member);
	return member;
}

struct provcap_member *provcap_member_named(struct provcap_members *members,
					    const char *path, const char *key)
{
	g_auto(GStrv) groups = g_strsplit(path, ".", -1);
	struct provcap_member *group = &members->root;

	for (char **name = groups; *name; name++)
		group = find_or_add(members, group, *name);
	return find_or_add(members, group, key);
}

void provcap_members_begin(struct provcap_members *members)
{
	members->root.used_in = ++members->object;
	members->root.first = NULL;
	members->values->len = members->label_bytes = 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): groups are only as deep as the table of fields says. */
void provcap_member_use(struct provcap_members *members,
			struct provcap_member *member)
{
	struct provcap_member *group = member->group;

	if (member->used_in == members->object)
		return;
	if (group->used_in != members->object)
		provcap_member_use(members, group);
	member->used_in = members->object;
	member->next = member->first = NULL;
	*(group->first ? &group->last->next : &group->first) = member;
	group->last = member;
	members->label_bytes += member->label_size + strlen("{},");
}

/* NOLINTNEXTLINE(misc-no-recursion): the same. */
static char *put_group(char *at, const struct provcap_member *group,
		       const char *values)
{
	*at++ = '{';
	for (const struct provcap_member *member = group->first; member;
	     member = member->next) {
		at = mempcpy(at, member->label, member->label_size);
		at = member->is_group ?
			     put_group(at, member, values) :
			     mempcpy(at, values + member->start, member->size);
		*at = ',';
		at += !!member->next;
	}
	*at = '}';
	return at + 1;
}

/* Returns the object's text, which is valid until the next object ends. */
GString *provcap_members_end(struct provcap_members *members)
{
	GString *text = g_string_set_size(
		members->text,
		members->label_bytes + members->values->len + strlen("{}"));

	return g_string_truncate(text, put_group(text->str, &members->root,
						 members->values->str) -
					       text->str);
}
