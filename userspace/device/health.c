// SPDX-License-Identifier: GPL-2.0
/* Requests the module's status over generic netlink, and listens for changes to it. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <provcap/netlink.h>

#include "health.h"
#include "host.h"

/* After this long with no heartbeat, the module may be gone. */
#define SILENCE_MS (2 * PROVCAP_HEARTBEAT_SECONDS * 1000)

struct provcap_health {
	struct nl_sock *requests;
	struct nl_sock *notifications; /* NULL unless watching */
};

static bool explain_failure(int failure, GError **error)
{
	if (failure == -NLE_PERM)
		return provcap_fail(
			error,
			"no permission to read the module's health: run as root on the host (it needs CAP_NET_ADMIN)");
	if (failure != -NLE_OBJ_NOTFOUND)
		return provcap_fail(error,
				    "cannot read the module's health: %s",
				    nl_geterror(failure));
	if (provcap_host_has_module())
		return provcap_fail(
			error,
			"the module does not answer here: run in the host's network namespace");
	return provcap_fail_not_loaded(error);
}

static int connect_socket(struct nl_sock **socket)
{
	*socket = nl_socket_alloc();
	if (!*socket)
		return -NLE_NOMEM;
	nl_socket_disable_auto_ack(*socket);
	nl_socket_disable_seq_check(*socket);
	return genl_connect(*socket);
}

static int listen_for_changes(struct provcap_health *health)
{
	int group = genl_ctrl_resolve_grp(health->requests, PROVCAP_GENL_NAME,
					  PROVCAP_GENL_GROUP);

	if (group < 0)
		return group;
	return connect_socket(&health->notifications) ?:
		       nl_socket_add_membership(health->notifications, group);
}

struct provcap_health *provcap_health_open(bool watch, GError **error)
{
	struct provcap_health *health = g_new0(struct provcap_health, 1);
	int failure = connect_socket(&health->requests);

	if (!failure && watch)
		failure = listen_for_changes(health);
	if (!failure)
		return health;
	explain_failure(failure, error);
	provcap_health_close(health);
	return NULL;
}

void provcap_health_close(struct provcap_health *health)
{
	if (!health)
		return;
	nl_socket_free(health->requests);
	nl_socket_free(health->notifications);
	g_free(health);
}

/* Any process can send to a netlink socket, so accept only port zero, the kernel. */
static int on_message(struct nl_msg *message, void *status)
{
	struct nlattr *attribute = nlmsg_find_attr(
		nlmsg_hdr(message), GENL_HDRLEN, PROVCAP_GENL_ATTRIBUTE_STATUS);

	if (attribute && !nlmsg_get_src(message)->nl_pid)
		nla_memcpy(status, attribute, sizeof(struct provcap_status));
	return NL_OK;
}

static int receive(struct nl_sock *socket, struct provcap_status *status)
{
	memset(status, 0, sizeof(*status));
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_message,
			    status);
	return nl_recvmsgs_default(socket);
}

bool provcap_health_ask(struct provcap_health *health,
			struct provcap_status *status, GError **error)
{
	int result = genl_ctrl_resolve(health->requests, PROVCAP_GENL_NAME);

	if (result >= 0)
		result = genl_send_simple(health->requests, result,
					  PROVCAP_GENL_STATUS,
					  PROVCAP_GENL_VERSION, 0);
	if (result >= 0)
		result = receive(health->requests, status);
	if (result >= 0 && !status->request.size)
		result = -NLE_MISSING_ATTR;
	return result >= 0 || explain_failure(result, error);
}

bool provcap_health_wait(struct provcap_health *health,
			 struct provcap_status *status, GError **error)
{
	struct pollfd source = { .fd = nl_socket_get_fd(health->notifications),
				 .events = POLLIN };

	return (poll(&source, 1, SILENCE_MS) == 1 &&
		receive(health->notifications, status) == 0 &&
		status->request.size) ||
	       provcap_health_ask(health, status, error);
}
