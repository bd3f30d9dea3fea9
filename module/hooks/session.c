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

#include "compat/real_time.h"
#include "network.h"
#include "object/terminal.h"

/* Only descriptors below this are searched for the connection. */
#define DESCRIPTORS_SEARCHED 256

struct client_search {
	const struct sock *found;
	bool ambiguous;
	struct provcap_object connection;
};

/* A socket that was not accepted may be one that a PAM module has connected to a directory server. */
static void consider(struct client_search *search, struct file *file)
{
	struct socket *socket = compat_socket_of(file);
	struct sock *sk = socket ? socket->sk : NULL;

	if (!sk || sk == search->found || !provcap_sock_is_tcp(sk) ||
	    !(BIT(READ_ONCE(sk->sk_state)) &
	      (TCPF_ESTABLISHED | TCPF_CLOSE_WAIT)) ||
	    !provcap_tcp_was_accepted(sk))
		return;
	search->ambiguous = search->found;
	search->found = sk;
	provcap_object_describe_sock(&search->connection, sk);
}

static void search_descriptors(struct client_search *search,
			       struct task_struct *task)
{
	if (!compat_hook_lock(&task->alloc_lock))
		return;
	if (task->files && compat_hook_lock(&task->files->file_lock)) {
		for (int number = 0;
		     number < DESCRIPTORS_SEARCHED && !search->ambiguous;
		     number++) {
			struct file *file =
				files_lookup_fd_locked(task->files, number);

			if (file)
				consider(search, file);
		}
		spin_unlock(&task->files->file_lock);
	}
	spin_unlock(&task->alloc_lock);
}

static void record_session(u16 type, struct task_struct *task)
{
	struct client_search search = {};
	struct provcap_event event;

	provcap_event_begin_for(&event, type, task);
	search_descriptors(&search, task);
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
