/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A filter with every kind of entry, in two editions, whose right answers follow from arithmetic.
 * The command loads it. For testing the library and the device.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "client/bloomwall.h"

#define SCENARIO_KEYS (1U << 21)
#define SCENARIO_LISTED_TEXT "spam.example"
#define SCENARIO_TEXT_LIST 4

/* Runs a shell command in the scenario's directory, without its output unless it fails. */
void scenario_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Loads edition 0 or 1 with the allowlist, and adds the live entries that are not there yet. */
void scenario_load(int edition);
void scenario_unload(void);

/* Keys come in scattered order. Every eighth, from 0, is an IPv4 address; from 1, IPv6. */
struct bloomwall_key scenario_key(uint32_t index);
struct bloomwall_answer scenario_answer(int edition, uint32_t index);

/* Answers as one number, for cmocka to compare and print. */
static inline uint32_t answer_code(struct bloomwall_answer answer)
{
	return answer.verdict | answer.flags << 8 | (uint32_t)answer.list << 16;
}

/* The interface of bloomwall_batch() and its kin, which the device's ioctls are given too. */
struct asker {
	int (*ask)(void *source, enum bloomwall_format format, const void *keys, uint32_t count,
		   struct bloomwall_answer *answers);
	void *source;
};

struct asker asker_of_batches(struct bloomwall *handle);
struct asker asker_of_singles(struct bloomwall *handle);

/*
 * Asks about keys @first to @first + @count - 1, at most BLOOMWALL_BATCH_MAX, in each format that
 * can express them. Returns how many answers belong to neither edition @a nor @b, or the error.
 */
long scenario_mistakes(struct asker asker, uint32_t first, uint32_t count, int a, int b);

/* A thread that keeps asking, on one processor, and accepts the answers of either edition. */
struct reader {
	struct asker asker;
	int cpu;
	bool stop;
	uint64_t asked, wrong, failed;
	pthread_t thread;
};

void reader_start(struct reader *reader, struct asker asker, int cpu);

/* Waits until it has asked a good many, and fails the test unless every answer was right. */
void reader_finish(struct reader *reader);
