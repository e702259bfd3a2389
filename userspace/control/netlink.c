// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/netlink.h"

#include <errno.h>

#include "base/message.h"

static int exchange(struct mnl_socket *socket, uint16_t type, size_t header_bytes, mnl_cb_t each,
		    void *context)
{
	char buffer[32768] __attribute__((aligned(8)));
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	int result = MNL_CB_OK;

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	mnl_nlmsg_put_extra_header(request, header_bytes);
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return -1;
	while (result == MNL_CB_OK) {
		const ssize_t size = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));
		int left = (int)size;

		if (size < 0)
			return -1;
		/* A table that changes meanwhile may be off by that change, as any snapshot is. */
		for (struct nlmsghdr *message = (void *)buffer; mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left))
			message->nlmsg_flags &= ~NLM_F_DUMP_INTR;
		result = mnl_cb_run(buffer, size, 0, 0, each, context);
	}
	return result;
}

int netlink_dump(uint16_t type, size_t header_bytes, mnl_cb_t each, void *context)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	int result = socket ? exchange(socket, type, header_bytes, each, context) : -1;

	if (result < 0)
		result = fail("cannot read the network's set-up from the kernel: %m");
	if (socket)
		mnl_socket_close(socket);
	return result;
}
