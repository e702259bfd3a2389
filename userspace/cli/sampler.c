// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/sampler.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/options.h"
#include "kernel/tap.h"
#include "report/terminal.h"

/* Samples thin out as the ring fills, so this pause bounds what a flood of them costs. */
#define DRAIN_PAUSE (BW_SECOND / 25)

static void read_fate(void *target, const char *name, char *value)
{
	uint32_t *fates = target;

	(void)value;
	if (!strcmp(name, "dropped"))
		*fates |= BW_FATE_DROPPED;
	else
		*fates |= strcmp(name, "passed") ? BW_FATE_COUNTED : BW_FATE_PASSED;
}

void options_sampler(struct sampler *sampler)
{
	option_duration("for", &sampler->duration, "10s or 5m", "Stop after TIME");
	option_call("dropped", NULL, read_fate, &sampler->fates, "Take dropped packets");
	option_call("passed", NULL, read_fate, &sampler->fates, "Take passed packets");
	option_call("counted", NULL, read_fate, &sampler->fates,
		    "Take passed packets that a count-only list holds");
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	interrupted = signal;
}

static int take_sample(void *context, void *data, size_t size)
{
	struct sampler *sampler = context;

	if (size == sizeof(struct bw_sample))
		sampler->take(sampler, data);
	/* An error is the one way to make libbpf leave a ring that keeps filling. */
	return ++sampler->drained < BW_SAMPLES_BYTES / sizeof(struct bw_sample) ? 0 : -EAGAIN;
}

static void drain(struct sampler *sampler, struct ring_buffer *ring)
{
	sampler->drained = 0;
	ring_buffer__consume(ring);
}

static int follow(struct sampler *sampler, struct tap *tap, struct ring_buffer *ring)
{
	AUTO_FREE char *pin = instance_pin(BW_PIN_SAMPLES);
	const uint64_t start = bw_now();
	const uint64_t end = sampler->duration ? start + sampler->duration : BW_FOREVER;
	uint64_t now = start, next_second = start + BW_SECOND;
	bool wanted = true;

	while (wanted && now < end && !interrupted && !ferror(stdout)) {
		usleep(MIN(DRAIN_PAUSE, end - now) / 1000);
		if (access(pin, F_OK))
			return error_fail(&terminal, "the filter was unloaded");
		if (tap_renew(tap, &terminal))
			return -1;
		drain(sampler, ring);
		now = bw_now();
		if (sampler->each_second && now >= next_second) {
			wanted = sampler->each_second(sampler);
			next_second = now + BW_SECOND;
		}
	}
	sampler->duration = now - start;
	if (wanted && sampler->each_second)
		sampler->each_second(sampler);
	return 0;
}

static int watch(struct sampler *sampler)
{
	struct ring_buffer *ring;
	struct tap tap;
	int result;

	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);
	if (tap_open(&tap, &sampler->instance, sampler->fates, &terminal))
		return -1;
	ring = ring_buffer__new(tap.ring_fd, take_sample, sampler, NULL);
	result = ring ? follow(sampler, &tap, ring) :
			error_fail(&terminal, "cannot map the samples: %m");
	ring_buffer__free(ring);
	tap_close(&tap);
	return result;
}

int sampler_run(struct sampler *sampler)
{
	int result = instance_open(&sampler->instance, INSTANCE_READ, &terminal);

	if (!result) {
		instance_unlock(&sampler->instance);
		result = watch(sampler);
	}
	instance_close(&sampler->instance);
	return result;
}
