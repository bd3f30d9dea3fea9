// SPDX-License-Identifier: GPL-2.0
/* Sending and receiving on sockets. */
#include <linux/net.h>

#include "flow.h"
#include "hooks.h"

/* A socket with no file is the kernel's own, such as a filesystem's. */
static void record_message(struct socket *socket,
			   enum provcap_direction direction)
{
	if (in_task() && !provcap_in_kernel_thread() && socket->file)
		provcap_flow_file(socket->file, direction);
}

static void on_send(struct socket *socket)
{
	record_message(socket, PROVCAP_OUT);
}

static void on_receive(struct socket *socket)
{
	record_message(socket, PROVCAP_IN);
}

const struct provcap_site provcap_message_sites[] = {
	PROVCAP_LSM(socket_sendmsg, on_send),
	PROVCAP_LSM(socket_recvmsg, on_receive),
	{},
};
