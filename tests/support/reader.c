// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Asking about the scenario's keys. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "support/scenario.h"

#define FEWEST_ASKED 10000

static int ask_batch(void *handle, enum bloomwall_format format, const void *keys, uint32_t count,
		     struct bloomwall_answer *answers)
{
	if (format == BLOOMWALL_FORMAT_IPV4)
		return bloomwall_batch_ipv4(handle, keys, count, answers);
	if (format == BLOOMWALL_FORMAT_IPV6)
		return bloomwall_batch_ipv6(handle, keys, count, answers);
	return bloomwall_batch(handle, keys, count, answers);
}

static int ask_single(struct bloomwall *handle, enum bloomwall_format format, const void *keys,
		      uint32_t i, struct bloomwall_answer *answer)
{
	struct sockaddr_in6 ipv6 = { .sin6_family = AF_INET6 };
	struct sockaddr_in ipv4 = { .sin_family = AF_INET };

	if (format == BLOOMWALL_FORMAT_KEY)
		return bloomwall_test(handle, (const struct bloomwall_key *)keys + i, answer);
	if (format == BLOOMWALL_FORMAT_IPV4) {
		ipv4.sin_addr = ((const struct in_addr *)keys)[i];
		return bloomwall_test_sockaddr(handle, (void *)&ipv4, sizeof(ipv4), answer);
	}
	ipv6.sin6_addr = ((const struct in6_addr *)keys)[i];
	return bloomwall_test_sockaddr(handle, (void *)&ipv6, sizeof(ipv6), answer);
}

static int ask_singles(void *handle, enum bloomwall_format format, const void *keys, uint32_t count,
		       struct bloomwall_answer *answers)
{
	for (uint32_t i = 0; i < count; i++) {
		const int verdict = ask_single(handle, format, keys, i, &answers[i]);

		if (verdict < 0)
			return verdict;
	}
	return 0;
}

struct asker asker_of_batches(struct bloomwall *handle)
{
	return (struct asker){ ask_batch, handle };
}

struct asker asker_of_singles(struct bloomwall *handle)
{
	return (struct asker){ ask_singles, handle };
}

/* Which of the keys a format can express, and how many of a key's first bytes it takes. */
static const struct layout {
	enum bloomwall_format format;
	uint32_t stride, remainder;
	size_t bytes;
} layouts[] = {
	{ BLOOMWALL_FORMAT_KEY, 1, 0, sizeof(struct bloomwall_key) },
	{ BLOOMWALL_FORMAT_IPV4, 8, 0, sizeof(struct in_addr) },
	{ BLOOMWALL_FORMAT_IPV6, 8, 1, sizeof(struct in6_addr) },
};

long scenario_mistakes(struct asker asker, uint32_t first, uint32_t count, int a, int b)
{
	AUTO_FREE struct bloomwall_answer *answers = must_calloc(count, sizeof(*answers));
	AUTO_FREE char *keys = must_calloc(count, sizeof(struct bloomwall_key));
	long mistakes = 0;

	for (const struct layout *as = layouts; as < layouts + ARRAY_SIZE(layouts); as++) {
		const uint32_t start = first + (as->remainder - first) % as->stride;
		uint32_t asked = 0;
		int err;

		for (uint32_t index = start; index < first + count; index += as->stride) {
			const struct bloomwall_key key = scenario_key(index);

			memcpy(keys + asked++ * as->bytes, &key, as->bytes);
		}
		memset(answers, 0xff, asked * sizeof(*answers));
		err = asker.ask(asker.source, as->format, keys, asked, answers);
		if (err)
			return err;
		for (uint32_t i = 0; i < asked; i++) {
			const uint32_t index = start + i * as->stride,
				       got = answer_code(answers[i]);

			mistakes += got != answer_code(scenario_answer(a, index)) &&
				    got != answer_code(scenario_answer(b, index));
		}
	}
	return mistakes;
}

static void *read_on(void *context)
{
	struct reader *reader = context;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(reader->cpu % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	/* Or the readers would keep the reloads waiting, which in a guest takes minutes. */
	setpriority(PRIO_PROCESS, 0, 10);
	do {
		const uint32_t count = 1000 + reader->asked % 997;
		const long mistakes = scenario_mistakes(reader->asker,
							reader->asked % SCENARIO_KEYS, count, 0, 1);

		reader->asked += count;
		reader->failed += mistakes < 0;
		reader->wrong += mistakes < 0 ? 0 : mistakes;
	} while (!__atomic_load_n(&reader->stop, __ATOMIC_RELAXED) || reader->asked < FEWEST_ASKED);
	return NULL;
}

void reader_start(struct reader *reader, struct asker asker, int cpu)
{
	*reader = (struct reader){ .asker = asker, .cpu = cpu };
	assert_int_equal(pthread_create(&reader->thread, NULL, read_on, reader), 0);
}

void reader_finish(struct reader *reader)
{
	__atomic_store_n(&reader->stop, true, __ATOMIC_RELAXED);
	assert_int_equal(pthread_join(reader->thread, NULL), 0);
	assert_int_equal(reader->wrong, 0);
	assert_int_equal(reader->failed, 0);
}
