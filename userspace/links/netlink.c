// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/netlink.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"

/* One interface's other names may take 64 KiB. */
#define BUFFER_BYTES (128 << 10)
#define PASSES_MAX 16

static int send_request(struct mnl_socket *socket, const struct netlink_question *dump,
			void *buffer)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = dump->type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	memcpy(mnl_nlmsg_put_extra_header(request, dump->header_bytes), dump->header,
	       dump->header_bytes);
	/* Only with some mask does the kernel make room for its largest interface. */
	if (dump->bus == NETLINK_ROUTE && dump->type == RTM_GETLINK)
		mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return mnl_socket_sendto(socket, request, request->nlmsg_len) < 0 ? -1 : 0;
}

/* Not mnl_cb_run(), which leaves an interrupted dump unread and ignores an error in NLMSG_DONE. */
static int read_answers(struct mnl_socket *socket, const struct netlink_question *dump,
			void *buffer, bool *interrupted)
{
	size_t count = 0;

	for (int left; (left = (int)mnl_socket_recvfrom(socket, buffer, BUFFER_BYTES)) >= 0;) {
		for (const struct nlmsghdr *message = buffer; mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left)) {
			const uint16_t type = message->nlmsg_type;

			*interrupted |= message->nlmsg_flags & NLM_F_DUMP_INTR;
			if (type == NLMSG_DONE || type == NLMSG_ERROR) {
				errno = -*(const int *)mnl_nlmsg_get_payload(message);
				return errno ? -1 : 0;
			}
			if (dump->most && ++count > dump->most)
				return 1;
			if (type >= NLMSG_MIN_TYPE)
				dump->each(message, dump->context);
		}
	}
	return -1;
}

int netlink_ask(const struct netlink_question *question, struct error *error)
{
	AUTO_FREE void *buffer = must_calloc(1, BUFFER_BYTES);
	struct mnl_socket *socket = mnl_socket_open2(question->bus, SOCK_CLOEXEC);
	int result = socket ? 0 : -1;
	bool interrupted = true;

	for (int pass = 0; !result && interrupted && pass < PASSES_MAX; pass++) {
		interrupted = false;
		result = send_request(socket, question, buffer);
		if (!result)
			result = read_answers(socket, question, buffer, &interrupted);
	}
	if (result < 0 && errno == EOPNOTSUPP && question->optional)
		result = 0;
	if (result < 0)
		error_set(error, "cannot read the network's set-up from the kernel: %m");
	if (socket)
		mnl_socket_close(socket);
	return result;
}

int netlink_dump_matching(uint16_t type, const void *header, size_t header_bytes,
			  netlink_reader *each, void *context, struct error *error)
{
	return netlink_ask(&(struct netlink_question){ .type = type,
						       .header = header,
						       .header_bytes = header_bytes,
						       .each = each,
						       .context = context },
			   error);
}

int netlink_dump(uint16_t type, size_t header_bytes, netlink_reader *each, void *context,
		 struct error *error)
{
	AUTO_FREE void *header = must_calloc(1, header_bytes);

	return netlink_dump_matching(type, header, header_bytes, each, context, error);
}

const void *netlink_attribute(const struct nlmsghdr *message, size_t header_bytes, uint16_t type)
{
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, message, header_bytes)
		if (mnl_attr_get_type(attribute) == type)
			return mnl_attr_get_payload(attribute);
	return NULL;
}
