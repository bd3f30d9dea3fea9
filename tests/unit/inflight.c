// SPDX-License-Identifier: GPL-2.0
/* Tests the module's table of in-flight reads, with numbers in place of tasks. */
#include "unit.h"

/* The table needs this one operation besides those in common/portable.h. */
#define try_cmpxchg(pointer, old, new)                        \
	__atomic_compare_exchange_n(pointer, old, new, false, \
				    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#include "flow/inflight_table.h"

/* System calls. */
#define OUTSIDE (-1)
#define READ 0
#define SENDFILE 40

/* Threads. NEIGHBOUR shares its entry in the array of latest reads with READER. */
#define READER 5000
#define OTHER 5001
#define WRITER 5002
#define NEIGHBOUR (READER + PROVCAP_INFLIGHT_THREADS)

/* Keys. COLLIDING is another object that tries the same slots as PIPE. */
#define PIPE 0x1111110000070005ULL
#define COLLIDING 0x2222220000070005ULL
#define SOCKET 0x3333330000090100ULL

/* Check runs each test in a process of its own, so this starts empty. */
static struct provcap_inflight_table table;

static bool all_running(u64 read)
{
	return true;
}

static bool none_running(u64 read)
{
	return false;
}

static bool enter(u32 tid, long syscall, u64 key)
{
	return provcap_inflight_table_enter(&table, tid, syscall, key,
					    all_running);
}

/* Check that @writer finds exactly the threads in @expected, which ends with 0. */
static void check_readers(u64 key, u32 writer, const u32 *expected)
{
	struct provcap_inflight_walk walk = { .key = key };

	for (; *expected; expected++) {
		ck_assert(provcap_inflight_table_next(&table, &walk, writer));
		ck_assert_uint_eq(provcap_inflight_tid(walk.read), *expected);
	}
	ck_assert(!provcap_inflight_table_next(&table, &walk, writer));
}

#define CHECK_READERS(key, ...) \
	check_readers(key, WRITER, (const u32[]){ __VA_ARGS__, 0 })
#define CHECK_NO_READERS(key) CHECK_READERS(key, 0)

TEST(inflight_writer_finds_each_reader_of_its_object_only)
{
	ck_assert(enter(READER, READ, PIPE));
	ck_assert(enter(7, READ, COLLIDING));
	ck_assert(enter(OTHER, SENDFILE, PIPE));
	CHECK_READERS(PIPE, READER, OTHER);
	CHECK_READERS(COLLIDING, 7);
	CHECK_NO_READERS(SOCKET);
	check_readers(PIPE, READER, (const u32[]){ OTHER, 0 });
}
END_TEST

TEST(inflight_read_keeps_the_largest_thread_id_and_its_system_call)
{
	struct provcap_inflight_walk walk = { .key = PIPE };
	const u32 largest = 4 * 1024 * 1024 - 1;
	const long x32_readv = 0x40000000 | 515;

	enter(largest, x32_readv, PIPE);
	ck_assert(provcap_inflight_table_next(&table, &walk, WRITER));
	ck_assert_uint_eq(provcap_inflight_tid(walk.read), largest);
	ck_assert_uint_eq(provcap_inflight_syscall(walk.read), 515);
	/* A relay is matched to its read by comparing these two. */
	ck_assert_uint_eq(walk.read,
			  provcap_inflight_table_own(&table, largest, x32_readv,
						     false));
}
END_TEST

TEST(inflight_read_ends_when_its_thread_reads_again_or_leaves)
{
	enter(READER, READ, PIPE);
	enter(READER, READ, SOCKET);
	CHECK_NO_READERS(PIPE);
	CHECK_READERS(SOCKET, READER);
	provcap_inflight_table_leave(&table, READER);
	CHECK_NO_READERS(SOCKET);
}
END_TEST

TEST(inflight_repeated_read_takes_one_slot)
{
	/* More than enough to wrap the version around. */
	for (int i = 0; i < 600; i++) {
		ck_assert(enter(READER, READ, PIPE));
		CHECK_READERS(PIPE, READER);
	}
}
END_TEST

TEST(inflight_fast_path_works_only_in_the_readers_own_first_slot)
{
	ck_assert(!provcap_inflight_table_reenter(&table, READER, READ, PIPE));
	enter(READER, READ, PIPE);
	enter(READER, READ, SOCKET);
	ck_assert(provcap_inflight_table_reenter(&table, READER, READ, PIPE));
	CHECK_NO_READERS(SOCKET);
	ck_assert(!provcap_inflight_table_reenter(&table, OTHER, READ, PIPE));
	CHECK_READERS(PIPE, READER);
}
END_TEST

TEST(inflight_full_table_refuses_a_read_until_another_ends)
{
	u32 tids[PROVCAP_INFLIGHT_STEPS_MAX + 1] = { 0 };

	for (u32 i = 0; i < PROVCAP_INFLIGHT_STEPS_MAX; i++) {
		tids[i] = i + 1;
		ck_assert(enter(tids[i], READ, PIPE));
	}
	ck_assert(!enter(READER, READ, PIPE));
	check_readers(PIPE, WRITER, tids);

	/* One thread is known to have left, and another has returned to its user. */
	provcap_inflight_table_leave(&table, tids[500]);
	ck_assert(enter(READER, READ, PIPE));
	tids[500] = READER;
	ck_assert(provcap_inflight_table_enter(&table, OTHER, READ, PIPE,
					       none_running));
	tids[0] = OTHER;
	check_readers(PIPE, WRITER, tids);
}
END_TEST

/* Finds READER out of its system call, just before it starts the same read again. */
static bool ended_but_restarts(u64 read)
{
	ck_assert(provcap_inflight_table_reenter(&table, READER, READ, PIPE));
	return false;
}

TEST(inflight_slot_is_not_taken_from_a_read_that_has_just_restarted)
{
	enter(READER, READ, PIPE);
	ck_assert(provcap_inflight_table_enter(&table, OTHER, READ, PIPE,
					       ended_but_restarts));
	CHECK_READERS(PIPE, READER, OTHER);
}
END_TEST

TEST(inflight_read_survives_a_thread_that_shares_its_latest_entry)
{
	enter(READER, SENDFILE, PIPE);
	ck_assert(!provcap_inflight_table_displaced(&table, READER));
	enter(NEIGHBOUR, SENDFILE, SOCKET);
	CHECK_READERS(PIPE, READER);
	ck_assert(provcap_inflight_table_displaced(&table, READER));
	ck_assert(!provcap_inflight_table_own(&table, READER, SENDFILE, true));
}
END_TEST

TEST(inflight_read_is_owned_only_by_the_system_call_that_made_it)
{
	enter(READER, SENDFILE, PIPE);
	ck_assert(provcap_inflight_table_own(&table, READER, SENDFILE, false));
	ck_assert(provcap_inflight_table_may_own(&table, READER, SENDFILE));
	ck_assert(!provcap_inflight_table_own(&table, READER, READ, true));
	ck_assert(!provcap_inflight_table_may_own(&table, READER, READ));

	enter(READER, OUTSIDE, PIPE);
	ck_assert(!provcap_inflight_table_own(&table, READER, OUTSIDE, false));
	ck_assert(provcap_inflight_table_own(&table, READER, OUTSIDE, true));

	/* The entry that is left behind has the same number as read(). */
	provcap_inflight_table_leave(&table, READER);
	ck_assert(!provcap_inflight_table_own(&table, READER, READ, true));
	ck_assert(!provcap_inflight_table_may_own(&table, READER, READ));
}
END_TEST

TEST(inflight_blocked_read_is_added_only_for_a_thread_that_no_hook_has_seen)
{
	enter(OTHER, READ, SOCKET);
	provcap_inflight_table_add_blocked(&table, OTHER, READ, PIPE,
					   all_running);
	provcap_inflight_table_add_blocked(&table, 7, OUTSIDE, PIPE,
					   all_running);
	provcap_inflight_table_add_blocked(&table, READER, READ, PIPE,
					   all_running);
	CHECK_READERS(PIPE, READER);
	CHECK_READERS(SOCKET, OTHER);
}
END_TEST
