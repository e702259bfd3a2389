// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Questions about one key, and about the filter itself. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include "client/handle.h"

struct single {
	const struct bloomwall_key *key;
	struct bw_flow flow;
	struct bloomwall_answer answer;
};

static int key_of_filter(const struct bw_filter *filter, void *context)
{
	struct single *single = context;

	single->answer = bw_answer(bw_lookup(filter, &single->flow));
	return 0;
}

static int key_of_device(int device, void *context)
{
	struct single *single = context;
	struct bloomwall_lookup lookup = { .key = *single->key };

	if (ioctl(device, BLOOMWALL_IOC_LOOKUP, &lookup))
		return -errno;
	single->answer = lookup.answer;
	return 0;
}

static int deliver(int err, const struct bloomwall_answer *answer, struct bloomwall_answer *out)
{
	if (err)
		return err;
	if (out)
		*out = *answer;
	return answer->verdict;
}

BW_INLINE int test_key(struct bloomwall *handle, const struct bloomwall_key *key,
		       struct bloomwall_answer *answer)
{
	static const struct bw_question question = { key_of_filter, key_of_device };
	struct single single = { .key = key };

	if (bw_flow_from_key(&single.flow, key))
		return -EINVAL;
	return deliver(bw_ask(handle, &question, &single), &single.answer, answer);
}

int bloomwall_test(struct bloomwall *handle, const struct bloomwall_key *key,
		   struct bloomwall_answer *answer)
{
	return test_key(handle, key, answer);
}

int bloomwall_test_address(struct bloomwall *handle, const char *address,
			   struct bloomwall_answer *answer)
{
	struct bloomwall_key key = { .family = AF_INET };
	char unzoned[INET6_ADDRSTRLEN] = "";
	size_t length;

	if (!address)
		return -EINVAL;
	if (inet_pton(AF_INET, address, key.src) != 1) {
		length = strcspn(address, "%");
		if (length < sizeof(unzoned))
			memcpy(unzoned, address, length);
		if (inet_pton(AF_INET6, unzoned, key.src) != 1)
			return -EINVAL;
		key.family = AF_INET6;
	}
	return bloomwall_test(handle, &key, answer);
}

BW_INLINE int read_sockaddr(const struct sockaddr *from, socklen_t length, __be32 addr[4],
			    __be16 *port)
{
	const struct sockaddr_in6 *ipv6 = (const void *)from;
	const struct sockaddr_in *ipv4 = (const void *)from;

	if (length < sizeof(from->sa_family))
		return -EINVAL;
	if (from->sa_family != AF_INET && from->sa_family != AF_INET6)
		return -EAFNOSUPPORT;
	if (length < (from->sa_family == AF_INET ? sizeof(*ipv4) : sizeof(*ipv6)))
		return -EINVAL;
	if (from->sa_family == AF_INET) {
		memcpy(addr, &ipv4->sin_addr, sizeof(ipv4->sin_addr));
		memcpy(port, &ipv4->sin_port, sizeof(*port));
	} else {
		memcpy(addr, &ipv6->sin6_addr, sizeof(ipv6->sin6_addr));
		memcpy(port, &ipv6->sin6_port, sizeof(*port));
	}
	return 0;
}

int bloomwall_test_sockaddr(struct bloomwall *handle, const struct sockaddr *source,
			    socklen_t length, struct bloomwall_answer *answer)
{
	struct bloomwall_key key = { .protocol = 0 };
	__be16 port;
	const int err = read_sockaddr(source, length, key.src, &port);

	if (err)
		return err;
	key.family = source->sa_family;
	return test_key(handle, &key, answer);
}

int bloomwall_test_tuple(struct bloomwall *handle, int protocol, const struct sockaddr *source,
			 const struct sockaddr *destination, socklen_t length,
			 struct bloomwall_answer *answer)
{
	struct bloomwall_key key = { .protocol = protocol };
	int err = read_sockaddr(source, length, key.src, &key.src_port);

	if (!err)
		err = read_sockaddr(destination, length, key.dst, &key.dst_port);
	if (err)
		return err;
	if (source->sa_family != destination->sa_family ||
	    (protocol != IPPROTO_TCP && protocol != IPPROTO_UDP))
		return -EINVAL;
	key.family = source->sa_family;
	return bloomwall_test(handle, &key, answer);
}

int bloomwall_test_text(struct bloomwall *handle, const void *text, size_t length,
			struct bloomwall_answer *answer)
{
	const struct bloomwall_text key = { .bytes = (uintptr_t)text, .length = length };
	struct bloomwall_answer found;

	if (length > BLOOMWALL_TEXT_MAX)
		return -E2BIG;
	return deliver(bloomwall_batch_text(handle, &key, 1, &found), &found, answer);
}

static int info_of_filter(const struct bw_filter *filter, void *context)
{
	bw_describe(filter, context);
	return 0;
}

static int info_of_device(int device, void *context)
{
	struct bloomwall_info *info = context;

	info->flags = BLOOMWALL_INFO_SEEN;
	if (ioctl(device, BLOOMWALL_IOC_INFO, info))
		return -errno;
	return info->bytes[0] || info->bytes[1] || info->bytes[2] ? 0 : -ENODATA;
}

int bloomwall_get_info(struct bloomwall *handle, struct bloomwall_info *info)
{
	static const struct bw_question question = { info_of_filter, info_of_device };
	struct bloomwall_info found = { 0 };
	const int err = handle->device < 0 ? bw_ask(handle, &question, &found) :
					     info_of_device(handle->device, &found);

	if (!err)
		*info = found;
	return err;
}

static int list_of_filter(const struct bw_filter *filter, void *context)
{
	return bw_describe_list(filter, context);
}

static int list_of_device(int device, void *context)
{
	return ioctl(device, BLOOMWALL_IOC_LIST, context) ? -errno : 0;
}

int bloomwall_get_list(struct bloomwall *handle, unsigned int number, struct bloomwall_list *list)
{
	static const struct bw_question question = { list_of_filter, list_of_device };
	struct bloomwall_list found = { .number = number };
	const int err = bw_ask(handle, &question, &found);

	if (!err)
		*list = found;
	return err;
}
