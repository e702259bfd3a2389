// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Questions about many keys. */
#include <errno.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "client/handle.h"
#include "client/vector.h"

static int batch_of_filter(const struct bw_filter *filter, void *context)
{
	return bw_vector_answer(bw_vector_best(), filter, context);
}

static int batch_of_device(int device, void *context)
{
	const struct bw_request *batch = context;
	struct bloomwall_batch request = {
		.keys = (uintptr_t)batch->keys,
		.answers = (uintptr_t)batch->answers,
		.count = batch->count,
		.format = batch->format,
	};

	return ioctl(device, BLOOMWALL_IOC_BATCH, &request) ? -errno : 0;
}

static int ask_in_parts(struct bloomwall *handle, enum bloomwall_format format, const void *keys,
			size_t count, struct bloomwall_answer *answers)
{
	static const struct bw_question question = { batch_of_filter, batch_of_device };
	int err = 0;

	for (size_t done = 0; !err && done < count; done += BLOOMWALL_BATCH_MAX) {
		struct bw_request batch = {
			.format = format,
			.count = MIN(count - done, BLOOMWALL_BATCH_MAX),
			.keys = (const char *)keys + done * bw_format_bytes(format),
			.answers = answers + done,
		};

		err = bw_ask(handle, &question, &batch);
	}
	return err;
}

int bloomwall_batch(struct bloomwall *handle, const struct bloomwall_key *keys, size_t count,
		    struct bloomwall_answer *answers)
{
	return ask_in_parts(handle, BLOOMWALL_FORMAT_KEY, keys, count, answers);
}

int bloomwall_batch_ipv4(struct bloomwall *handle, const struct in_addr *addresses, size_t count,
			 struct bloomwall_answer *answers)
{
	return ask_in_parts(handle, BLOOMWALL_FORMAT_IPV4, addresses, count, answers);
}

int bloomwall_batch_ipv6(struct bloomwall *handle, const struct in6_addr *addresses, size_t count,
			 struct bloomwall_answer *answers)
{
	return ask_in_parts(handle, BLOOMWALL_FORMAT_IPV6, addresses, count, answers);
}

int bloomwall_batch_text(struct bloomwall *handle, const struct bloomwall_text *texts, size_t count,
			 struct bloomwall_answer *answers)
{
	return ask_in_parts(handle, BLOOMWALL_FORMAT_TEXT, texts, count, answers);
}
