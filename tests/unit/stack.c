// SPDX-License-Identifier: GPL-2.0
/* A stack must give the answers of the plainest store, however its entries are cut into layers. */
#include <sys/mman.h>

#include "index/stack.h"
#include "memory_store.h"
#include "unit.h"

static const enum provcap_table tables[] = {
	PROVCAP_TABLE_KEYS,
	PROVCAP_TABLE_ADDRESSES,
	PROVCAP_TABLE_PATHS,
};

/* Few letters and long common starts make for equal keys, and for deep sorting. */
static GString *random_key(GRand *random)
{
	GString *key = g_string_new(NULL);

	for (int i = g_rand_int_range(random, 0, 4) * 97; i; i--)
		g_string_append_c(key, 'x');
	for (int i = g_rand_int_range(random, 0, 9); i; i--)
		g_string_append_c(key,
				  "\0a\xff"[g_rand_int_range(random, 0, 3)]);
	return g_string_append_c(key, '!');
}

static bool append_entry(void *text, struct provcap_bytes key,
			 struct provcap_bytes value)
{
	g_string_append_len(text, (const char *)key.data, (gssize)key.size);
	g_string_append_len(text, (const char *)value.data, (gssize)value.size);
	return ((GString *)text)->len < 20000;
}

static GString *ask(struct provcap_store *store, enum provcap_table table,
		    const GString *key, bool scans)
{
	struct provcap_bytes value,
		whole = provcap_bytes_at(key->str, key->len);
	GString *answer = g_string_new(NULL);

	if (scans)
		store->ops->scan(store, &(struct provcap_scan){
						.table = table,
						.prefix = provcap_bytes_at(
							key->str, key->len / 2),
						.start = whole,
						.visit = append_entry,
						.context = answer });
	else if (provcap_tables[table].has_gets &&
		 store->ops->get(store, table, whole, &value))
		append_entry(answer, whole, value);
	return answer;
}

static void cut(struct provcap_stack *stack, GRand *random, u64 id)
{
	struct provcap_new_file file = { memfd_create("stretch", 0), NULL,
					 NULL };
	guint merged = g_rand_int_range(random, 0, 12) / 5;

	provcap_stack_wait(stack);
	provcap_stack_write(stack, file,
			    &(struct provcap_stretch_summary){ .id = id },
			    MIN(stack->stretches->len, merged));
}

TEST(stack_answers_as_a_plain_store_does)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct provcap_store *plain = memory_store_new();
	struct provcap_stack stack;
	int found = 0;

	provcap_stack_init(&stack);
	for (u64 step = 1; step <= 60000; step++) {
		enum provcap_table table =
			tables[g_rand_int_range(random, 0, 3)];
		g_autoptr(GString) key = random_key(random);
		bool scans = !g_rand_int_range(random, 0, 200);
		g_autoptr(GString) wanted = ask(plain, table, key, scans);
		g_autoptr(GString) got = ask(&stack.store, table, key, scans);
		u8 version[16] = { 0 };

		ck_assert_msg(g_string_equal(got, wanted), "step %llu", step);
		found += !!got->len;
		provcap_pack_fixed(version, ~step, sizeof(step));
		g_string_append_len(key, (char *)version,
				    provcap_tables[table].version_size);
		for (int i = 0; i < 2; i++) {
			struct provcap_store *store = i ? plain : &stack.store;

			store->ops->put(store, table,
					provcap_bytes_at(key->str, key->len),
					provcap_bytes_of(step));
		}
		if (!g_rand_int_range(random, 0, 2500))
			cut(&stack, random, step);
	}
	ck_assert_int_gt(found, 10000);
	ck_assert(stack.stretches->len > 2 && !stack.failure &&
		  !provcap_stack_is_damaged(&stack));
	provcap_stack_clear(&stack);
	memory_store_free(plain);
}
END_TEST
