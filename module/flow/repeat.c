// SPDX-License-Identifier: GPL-2.0
/*
 * The fast path for repeated reads and writes, which describes no object and hashes nothing.
 *
 * When flow.c has skipped a flow, we keep the reason: the counters of the flow cache that it
 * depends on and their sum, or its burst. The next such call only checks that again.
 *
 * A module cannot add to struct file, and is not told when one is freed. So the reasons are kept
 * in a small table for each CPU, along with the numbers that identify the inode and the thread.
 * Only hooks in task context use a table, with preemption off, so it needs no lock.
 */
#include <linux/percpu.h>

#include "compat/compat.h"
#include "inflight.h"
#include "object/socket.h"
#include "repeat.h"
#include "sharing.h"

#define REPEAT_SLOTS 128

/* These numbers decide the node of an open file. */
struct file_name {
	const void *volume; /* its superblock or, for a socket, its struct sock */
	u64 number;
	u64 version;
};

struct repeat {
	struct file_name name;
	u64 started;
	u64 exec_count;
	pid_t thread;
	u64 inflight_key;
	union {
		struct {
			struct provcap_cache_basis basis;
			u64 period;
		};
		struct {
			struct provcap_hot_flow hot;
			u64 sink_key;
		};
	};
	u64 unmounts;
	bool bursts; /* which of those two it has */
} __aligned(128);

struct repeat_table {
	struct repeat slots[REPEAT_SLOTS];
};

/* One table for each direction. */
static struct repeat_table __percpu *tables[2] __read_mostly;
static atomic64_t unmounts __read_mostly;

static __always_inline struct repeat *slot_of(struct file_name name,
					      enum provcap_direction direction)
{
	return &this_cpu_ptr(tables[direction])
			->slots[name.number % REPEAT_SLOTS];
}

static __always_inline struct file_name name_of_inode(const struct inode *inode)
{
	return (struct file_name){ inode->i_sb, inode->i_ino,
				   (u64)inode->i_generation << 16 |
					   inode->i_mode };
}

/* A TCP socket can be connected anew, and then has other ports or another hash of its addresses. */
static __always_inline struct file_name name_of_socket(struct socket *socket)
{
	const struct sock *sk = socket->sk;

	return (struct file_name){ sk, SOCK_INODE(socket)->i_ino,
				   (u64)READ_ONCE(sk->sk_hash) << 32 |
					   (__force u32)READ_ONCE(
						   sk->sk_portpair) };
}

/*
 * Whether @repeat is of this flow, and the flow needs no more than a look at its reason. A write
 * that may be part of a relay, and a read that needs a new slot in the table of in-flight reads,
 * take the slow path.
 */
static __always_inline bool applies(const struct repeat *repeat,
				    struct file_name name,
				    enum provcap_direction direction)
{
	if (repeat->name.number != name.number ||
	    repeat->name.volume != name.volume ||
	    repeat->name.version != name.version ||
	    repeat->thread != current->pid ||
	    repeat->started != current->start_time ||
	    repeat->exec_count != current->self_exec_id ||
	    repeat->unmounts != atomic64_read(&unmounts))
		return false;
	return direction == PROVCAP_IN ?
		       provcap_inflight_reenter(repeat->inflight_key) :
		       !provcap_inflight_may_own();
}

/* The sink gets data as from any other flow. If a thread waits for it, the slow path sees to that. */
static __always_inline bool goes_on_bursting(const struct repeat *repeat,
					     enum provcap_direction direction)
{
	struct provcap_flow_end sink =
		direction == PROVCAP_IN ?
			provcap_process_end(current, repeat->sink_key) :
			provcap_object_end(repeat->sink_key, false);

	if (!provcap_burst_skip(&repeat->hot, current, direction))
		return false;
	provcap_cache_touch(provcap_flow_cache, &sink);
	return direction == PROVCAP_IN ||
	       !provcap_inflight_has_readers(repeat->inflight_key);
}

/* The numbers of an inode on btrfs or NFS do not decide its node, and a terminal has two nodes. */
static bool can_repeat(const struct provcap_object *object)
{
	return !(object->node.flags & PROVCAP_NODE_MAY_BE_COPY) &&
	       (object->is_stream || object->node.kind == PROVCAP_NODE_FILE);
}

/* @name must have been read before @object was. */
static __always_inline void flow_and_keep(const struct provcap_object *object,
					  struct file_name name,
					  enum provcap_direction direction)
{
	struct repeat *repeat = slot_of(name, direction);
	struct provcap_skip skip;

	if (!provcap_flow_unless_skipped(object, direction, &skip) ||
	    !can_repeat(object))
		return;
	repeat->name = name;
	repeat->started = current->start_time;
	repeat->exec_count = current->self_exec_id;
	repeat->thread = current->pid;
	repeat->unmounts = atomic64_read(&unmounts);
	repeat->inflight_key = provcap_inflight_key(
		object, direction == PROVCAP_IN ? skip.flow.source.key :
						  skip.flow.sink.key);
	repeat->bursts = skip.hot.burst;
	if (repeat->bursts) {
		repeat->hot = skip.hot;
		repeat->sink_key = skip.flow.sink.key;
	} else {
		repeat->basis =
			provcap_cache_basis_of(provcap_flow_cache, &skip.flow);
		repeat->period = skip.flow.period;
	}
}

static noinline void flow_socket(struct socket *socket,
				 enum provcap_direction direction)
{
	struct file_name name = name_of_socket(socket);
	struct provcap_object object;

	if (provcap_object_of_sock(&object, socket->sk, direction))
		flow_and_keep(&object, name, direction);
	else if (direction == PROVCAP_IN)
		provcap_inflight_enter_unlisted(socket->file);
}

static __always_inline bool socket_repeats(struct socket *socket,
					   enum provcap_direction direction)
{
	struct file_name name = name_of_socket(socket);
	const struct repeat *repeat = slot_of(name, direction);

	if (!applies(repeat, name, direction))
		return false;
	if (repeat->bursts)
		return goes_on_bursting(repeat, direction);
	return provcap_cache_basis_holds(provcap_flow_cache, &repeat->basis) &&
	       (!repeat->period || repeat->period == provcap_remote_period());
}

void provcap_flow_socket(struct socket *socket,
			 enum provcap_direction direction)
{
	if (direction == PROVCAP_IN ? !socket_repeats(socket, PROVCAP_IN) :
				      !socket_repeats(socket, PROVCAP_OUT))
		flow_socket(socket, direction);
}

static noinline void flow_file(struct file *file, const struct inode *inode,
			       enum provcap_direction direction)
{
	struct socket *socket =
		S_ISSOCK(inode->i_mode) ? compat_socket_of(file) : NULL;
	struct provcap_object object;

	if (socket && socket->sk)
		provcap_flow_socket(socket, direction);
	else if (provcap_object_of_inode(&object, file, inode, direction))
		flow_and_keep(&object, name_of_inode(inode), direction);
	else if (direction == PROVCAP_IN)
		provcap_inflight_leave();
}

static noinline void flow_pipe_in_burst(struct file *file,
					const struct repeat *repeat,
					enum provcap_direction direction)
{
	if (!goes_on_bursting(repeat, direction))
		flow_file(file, provcap_real_inode(file), direction);
}

/* Each call here is the last thing done, so that a repeat saves no registers. */
static __always_inline void flow_inode(struct file *file,
				       const struct inode *inode,
				       enum provcap_direction direction)
{
	struct file_name name = name_of_inode(inode);
	const struct repeat *repeat = slot_of(name, direction);

	if (!applies(repeat, name, direction))
		flow_file(file, inode, direction);
	else if (unlikely(repeat->bursts))
		flow_pipe_in_burst(file, repeat, direction);
	else if (!provcap_cache_basis_holds(provcap_flow_cache, &repeat->basis))
		flow_file(file, inode, direction);
}

static noinline void read_inode(struct file *file, const struct inode *inode)
{
	flow_inode(file, inode, PROVCAP_IN);
}

static noinline void write_inode(struct file *file, const struct inode *inode)
{
	flow_inode(file, inode, PROVCAP_OUT);
}

static noinline void flow_overlay_file(struct file *file,
				       enum provcap_direction direction)
{
	if (direction == PROVCAP_IN)
		read_inode(file, provcap_real_inode(file));
	else
		write_inode(file, provcap_real_inode(file));
}

void provcap_flow_file(struct file *file, enum provcap_direction direction)
{
	if (unlikely(file->f_path.dentry->d_flags & DCACHE_OP_REAL))
		flow_overlay_file(file, direction);
	else if (direction == PROVCAP_IN)
		read_inode(file, file_inode(file));
	else
		write_inode(file, file_inode(file));
}

void provcap_repeats_forget(void)
{
	atomic64_inc_return(&unmounts);
}

int provcap_repeats_start(void)
{
	tables[PROVCAP_IN] = alloc_percpu(struct repeat_table);
	tables[PROVCAP_OUT] = alloc_percpu(struct repeat_table);
	if (tables[PROVCAP_IN] && tables[PROVCAP_OUT])
		return 0;
	provcap_repeats_stop();
	return -ENOMEM;
}

void provcap_repeats_stop(void)
{
	free_percpu(tables[PROVCAP_IN]);
	free_percpu(tables[PROVCAP_OUT]);
}
