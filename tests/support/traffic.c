// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/traffic.h"

#include <pthread.h>
#include <stdatomic.h>

#include "support/testbed.h"

struct stream {
	const char *key;
	int action;
	uint64_t wrong;
	size_t length;
	uint8_t bytes[128];
};

static struct vec streams;
static pthread_t thread;
static atomic_bool running;
static uint64_t packets;

static void *run(void *unused)
{
	struct stream *stream;

	for (; running; packets += streams.count)
		vec_for_each(stream, &streams)
			stream->wrong +=
				testbed_action(stream->bytes, stream->length) != stream->action;
	return unused;
}

static void add_streams(const char *const *keys, int action)
{
	for (; *keys; keys++) {
		const struct packet packet = packet_parse(*keys);
		const struct frame *frame = packet_frame(&packet);
		struct stream *stream = vec_push(&streams, struct stream);

		*stream =
			(struct stream){ .key = *keys, .action = action, .length = frame->length };
		memcpy(stream->bytes, frame->bytes, frame->length);
		assert_int_equal(testbed_action(stream->bytes, stream->length), action);
	}
}

void traffic_start(const char *const *dropped, const char *const *passed)
{
	streams.count = packets = 0;
	add_streams(dropped, XDP_DROP);
	add_streams(passed, XDP_PASS);
	running = true;
	assert_int_equal(pthread_create(&thread, NULL, run, NULL), 0);
}

int traffic_teardown(void **state)
{
	(void)state;
	return atomic_exchange(&running, false) ? pthread_join(thread, NULL) : 0;
}

void traffic_stop(void)
{
	const struct stream *stream;

	assert_int_equal(traffic_teardown(NULL), 0);
	printf("# %llu packets ran meanwhile\n", (unsigned long long)packets);
	assert_int_not_equal(packets, 0);
	vec_for_each(stream, &streams)
		if (stream->wrong)
			fail_msg("%llu wrong verdicts on %s", (unsigned long long)stream->wrong,
				 stream->key);
}
