// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Questions about one key, and about the filter itself. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include "client/handle.h"
#include "batch/plain.h"

struct single {
	const struct bloomwall_key *key;
	struct bloomwall_answer answer;
};

static int key_of_filter(const struct bw_filter *filter, void *context)
{
	struct single *single = context;
	const struct bw_request request = { BLOOMWALL_FORMAT_KEY, 1, single->key, &single->answer };

	return bw_answer_one(filter, &request, 0);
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

int bw_test_after_remap(struct bloomwall *handle, const struct bloomwall_key *key,
			struct bloomwall_answer *answer)
{
	static const struct bw_question question = { key_of_filter, key_of_device };
	struct single single = { .key = key };

	return bw_ask_after_remap(handle, &question, &single) ?: bw_deliver(single.answer, answer);
}

int bw_test_ipv4_after_remap(struct bloomwall *handle, __be32 addr, struct bloomwall_answer *answer)
{
	const struct bloomwall_key key = { .src = { addr }, .family = AF_INET };

	return bw_test_after_remap(handle, &key, answer);
}

int bw_test_ipv6_after_remap(struct bloomwall *handle, const __be32 addr[4],
			     struct bloomwall_answer *answer)
{
	struct bloomwall_key key = { .family = AF_INET6 };

	memcpy(key.src, addr, sizeof(key.src));
	return bw_test_after_remap(handle, &key, answer);
}

int bw_test_text_after_remap(struct bloomwall *handle, const void *text, __u32 length,
			     struct bloomwall_answer *answer)
{
	const struct bloomwall_text key = { .bytes = (uintptr_t)text, .length = length };
	struct bloomwall_answer found;

	return bloomwall_batch_text(handle, &key, 1, &found) ?: bw_deliver(found, answer);
}

BW_INLINE int test_ipv4(struct bloomwall *handle, const __be32 *addr,
			struct bloomwall_answer *answer)
{
	const unsigned long version = bw_version(handle);

	return BW_RELAXED(handle->mapped.shape)->ipv4(handle, *addr, answer, version);
}

BW_INLINE int test_ipv6(struct bloomwall *handle, const __be32 addr[4],
			struct bloomwall_answer *answer)
{
	unsigned long version;

	if (bw_wire_is_mapped(addr))
		return test_ipv4(handle, addr + 3, answer);
	version = bw_version(handle);
	return BW_RELAXED(handle->mapped.shape)->ipv6(handle, addr, answer, version);
}

BW_INLINE int test_tuple(struct bloomwall *handle, const struct bloomwall_key *key,
			 struct bloomwall_answer *answer)
{
	const unsigned long version = bw_version(handle);

	return BW_RELAXED(handle->mapped.shape)->tuple(handle, key, answer, version);
}

int bloomwall_test(struct bloomwall *handle, const struct bloomwall_key *key,
		   struct bloomwall_answer *answer)
{
	if (!bw_key_is_valid(key))
		return -EINVAL;
	if (key->protocol)
		return test_tuple(handle, key, answer);
	return key->family == AF_INET ? test_ipv4(handle, key->src, answer) :
					test_ipv6(handle, key->src, answer);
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

static int check_sockaddr(const struct sockaddr *from, socklen_t length)
{
	if (length < sizeof(from->sa_family))
		return -EINVAL;
	if (from->sa_family == AF_INET)
		return length < sizeof(struct sockaddr_in) ? -EINVAL : 0;
	if (from->sa_family == AF_INET6)
		return length < sizeof(struct sockaddr_in6) ? -EINVAL : 0;
	return -EAFNOSUPPORT;
}

static int read_sockaddr(const struct sockaddr *from, socklen_t length, __be32 addr[4],
			 __be16 *port)
{
	const struct sockaddr_in6 *ipv6 = (const void *)from;
	const struct sockaddr_in *ipv4 = (const void *)from;
	const int err = check_sockaddr(from, length);

	if (err)
		return err;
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
	const struct sockaddr_in6 *ipv6 = (const void *)source;
	const struct sockaddr_in *ipv4 = (const void *)source;

	if (length >= sizeof(*ipv4) && source->sa_family == AF_INET)
		return test_ipv4(handle, (const void *)&ipv4->sin_addr, answer);
	return check_sockaddr(source, length) ?:
		       test_ipv6(handle, (const void *)&ipv6->sin6_addr, answer);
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
	const unsigned long version = bw_version(handle);

	if (length > BLOOMWALL_TEXT_MAX)
		return -E2BIG;
	return BW_RELAXED(handle->mapped.shape)->text(handle, text, length, answer, version);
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
