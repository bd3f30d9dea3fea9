// SPDX-License-Identifier: GPL-2.0
/*
 * Records login sessions, and where they were opened from.
 *
 * A session begins when pam_loginuid writes /proc/self/loginuid. In sshd, the process
 * that does so holds the client's connection.
 */
#include <linux/fdtable.h>
#include <linux/net.h>
#include <net/tcp_states.h>

#include "network.h"
#include "object/terminal.h"

/* Only descriptors below this are searched for the connection. */
#define DESCRIPTORS_SEARCHED 256

struct client_search {
	const struct sock *found;
	bool ambiguous;
	struct provcap_object connection;
};

/*
 * An accepted socket inherits the backlog of its listener. That tells it from one that a
 * PAM module has connected, for example to a directory server.
 */
static int consider(const void *context, struct file *file, unsigned int number)
{
	struct client_search *search = (void *)context;
	struct socket *socket = sock_from_file(file);
	struct sock *sk = socket ? socket->sk : NULL;

	if (number >= DESCRIPTORS_SEARCHED)
		return true;
	if (!sk || sk == search->found || !provcap_sock_is_tcp(sk) ||
	    !(BIT(READ_ONCE(sk->sk_state)) &
	      (TCPF_ESTABLISHED | TCPF_CLOSE_WAIT)) ||
	    !READ_ONCE(sk->sk_max_ack_backlog))
		return false;
	search->ambiguous = search->found;
	search->found = sk;
	provcap_object_describe_sock(&search->connection, sk);
	return search->ambiguous;
}

static void record_session(u16 type, struct task_struct *task)
{
	struct client_search search = {};
	struct provcap_event event;

	provcap_event_begin_for(&event, type, task);
	task_lock(task);
	iterate_fd(task->files, 0, consider, &search);
	task_unlock(task);
	if (search.found && !search.ambiguous)
		provcap_event_add_object(&event, &search.connection);
	provcap_event_add_terminal(&event, task);
	provcap_event_submit(&event);
}

/*
 * Record the session of the running process @task, if that is the one that began it. Such
 * a process has a @parent outside the session. But so has a daemon that was started in
 * the session and has been adopted, and its clients are not where the login came from.
 */
void provcap_record_running_session(struct task_struct *task,
				    struct task_struct *parent)
{
	u32 session = provcap_task_login(task).session;

	if (session && session != provcap_task_login(parent).session &&
	    !is_child_reaper(task_tgid(parent)) &&
	    !parent->signal->is_child_subreaper)
		record_session(PROVCAP_EVENT_SESSION_PRESENT, task);
}

PROVCAP_ENTRY_HOOK(proc_loginuid_write, (char *, unused), (struct file *, file),
		   (const char __user *, buffer), (size_t, size),
		   (loff_t *, offset))
{
	return true;
}

/* A privileged process can also leave its session, without beginning another. */
PROVCAP_RETURN_HOOK(proc_loginuid_write, (char *, unused), (ssize_t, result))
{
	if (result >= 0 && provcap_task_login(current).session)
		record_session(PROVCAP_EVENT_SESSION_START, current);
}

const struct provcap_site provcap_session_sites[] = {
	{ PROVCAP_RETURN(proc_loginuid_write),
	  PROVCAP_FOR(EVENT(SESSION_START)),
	  .optional = !IS_ENABLED(CONFIG_AUDIT) },
	{},
};
