// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/sampler.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"

#define LEASE (2 * BW_SECOND)
#define POLL_MILLISECONDS 200
/* Random samples thin out as the ring fills, so this pause bounds what a flood of them costs. */
#define DRAIN_MICROSECONDS 5000

#define KEY_FOR 0x800
#define KEY_FATE(fate) (KEY_FOR + (fate))

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct sampler *sampler = state->input;

	if (key > KEY_FOR && key <= KEY_FATE(BW_FATE_COUNTED))
		sampler->fates |= key - KEY_FOR;
	else if (key != KEY_FOR)
		return ARGP_ERR_UNKNOWN;
	else if (!duration_parse(argument, &sampler->duration))
		argp_error(state, "--for takes a duration such as 10s or 5m");
	return 0;
}

const struct argp sampler_argp = {
	.options =
		(const struct argp_option[]){
			{ "for", KEY_FOR, "TIME", 0, "Stop after TIME", 0 },
			{ "dropped", KEY_FATE(BW_FATE_DROPPED), NULL, 0, "Take dropped packets",
			  0 },
			{ "passed", KEY_FATE(BW_FATE_PASSED), NULL, 0, "Take passed packets", 0 },
			{ "counted", KEY_FATE(BW_FATE_COUNTED), NULL, 0,
			  "Take passed packets that a count-only list holds", 0 },
			{ 0 },
		},
	.parser = parse,
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	interrupted = signal;
}

static bool is_over(const struct sampler *sampler)
{
	return interrupted || sampler->stopped || ferror(stdout) ||
	       (sampler->duration && bw_now() - sampler->start >= sampler->duration);
}

static void renew_lease(const struct sampler *sampler)
{
	BW_RELEASE(sampler->instance.state->sample_until, bw_now() + LEASE);
	BW_RELEASE(sampler->instance.state->sample_fates, sampler->fates);
}

/* An error is the one way to make libbpf leave a ring that keeps filling. */
static int take_sample(void *context, void *data, size_t size)
{
	struct sampler *sampler = context;
	const struct bw_sample *sample = data;

	if (is_over(sampler))
		return -EINTR;
	if (size >= sizeof(*sample) && sample->time >= sampler->start)
		sampler->stopped = !sampler->take(sampler, sample);
	if (bw_now() + LEASE / 2 > sampler->instance.state->sample_until)
		renew_lease(sampler);
	return 0;
}

static int follow(struct sampler *sampler, struct ring_buffer *ring)
{
	AUTO_FREE char *pin = instance_pin(BW_PIN_SAMPLES);
	struct bw_state *state = sampler->instance.state;
	int result = 0;

	state->sample_gap = sampler->rate ? BW_SECOND / sampler->rate : 0;
	state->sample_next = 0;
	sampler->start = bw_now();
	while (!result && !is_over(sampler)) {
		renew_lease(sampler);
		if (!sampler->rate)
			usleep(DRAIN_MICROSECONDS);
		if (ring_buffer__poll(ring, sampler->rate ? POLL_MILLISECONDS : 0) < 0 &&
		    errno != EINTR)
			result = fail("cannot read the samples: %m");
		else if (access(pin, F_OK))
			result = fail("the filter was unloaded");
		fflush(stdout);
	}
	state->sample_fates = 0;
	sampler->duration = bw_now() - sampler->start;
	return result;
}

/* There is one ring, and two readers would each see a part of it. Returns an fd to close, or -1. */
static int claim_ring(void)
{
	AUTO_FREE char *folder = instance_file(""), *path = instance_file("monitor.lock");
	const int fd =
		directory_make(folder, 0700) ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		return fail("cannot create %s: %m", path);
	if (!flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	close(fd);
	return fail("another `bloomwall monitor` or `top` is running; end it first");
}

static int watch(struct sampler *sampler)
{
	AUTO_CLOSE const int claim = claim_ring();
	struct ring_buffer *ring;
	int result;

	if (claim < 0)
		return -1;
	ring = ring_buffer__new(sampler->instance.samples_fd, take_sample, sampler, NULL);
	if (!ring)
		return fail("cannot map the samples: %m");
	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);
	result = follow(sampler, ring);
	ring_buffer__free(ring);
	return result;
}

int sampler_run(struct sampler *sampler)
{
	int result = instance_open(&sampler->instance, INSTANCE_READ);

	if (!result) {
		instance_unlock(&sampler->instance);
		result = watch(sampler);
	}
	instance_close(&sampler->instance);
	return result;
}
