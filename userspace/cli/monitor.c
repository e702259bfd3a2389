// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `monitor`: samples of the drops, for as long as it holds the lease that turns sampling on. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/numbers.h"
#include "cli/sample.h"
#include "kernel/slot.h"
#include "image/image.h"

#define LEASE (2 * BW_SECOND)
#define POLL_MILLISECONDS 200
#define RATE_DEFAULT 100
#define RATE_MAX 100000

enum {
	KEY_JSON = 0x100,
	KEY_RATE,
	KEY_COUNT,
	KEY_FOR
};

struct monitor {
	bool json;
	uint64_t rate;
	uint64_t left; /* samples still to print */
	uint64_t start;
	uint64_t end;
	struct instance instance;
	uint64_t sequence; /* of the swap that @names is up to date with */
	/* By counter. That of a list that is gone stays, for samples still in the ring. */
	char (*names)[BW_NAME_BYTES];
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	interrupted = signal;
}

static void learn_names(struct monitor *monitor)
{
	const uint64_t sequence = BW_ACQUIRE(monitor->instance.state->sequence);
	AUTO_MAPPED struct mapped map = { 0 };
	const struct bw_list_info *infos;
	struct bw_view image;

	if (sequence == monitor->sequence || flock(monitor->instance.directory, LOCK_SH))
		return;
	if (!slot_open(&monitor->instance, BW_SLOT_LISTS, &map))
		monitor->sequence = sequence;
	instance_unlock(&monitor->instance);
	image = mapped_view(&map);
	for (uint32_t list = view_lists(&image, &infos); list; list--)
		memcpy(monitor->names[bw_view_header(&image)->counter[list] % BW_COUNTERS],
		       infos[list - 1].name, BW_NAME_BYTES - 1);
}

static bool is_over(const struct monitor *monitor)
{
	return interrupted || !monitor->left || bw_now() >= monitor->end || ferror(stdout);
}

/* An error is the one way to make libbpf leave a ring that keeps filling. */
static int take_sample(void *context, void *data, size_t size)
{
	struct monitor *monitor = context;
	const struct bw_sample *sample = data;
	char interface[IF_NAMESIZE];

	if (is_over(monitor))
		return -EINTR;
	if (size < sizeof(*sample) || sample->time < monitor->start)
		return 0;
	learn_names(monitor);
	if (!if_indextoname(sample->ifindex, interface))
		sprintf(interface, "#%u", sample->ifindex);
	(monitor->json ? sample_json : sample_text)(sample, interface,
						    monitor->names[sample->counter % BW_COUNTERS]);
	monitor->left--;
	monitor->instance.state->sample_until = bw_now() + LEASE;
	return 0;
}

static int follow(struct monitor *monitor, struct ring_buffer *ring)
{
	AUTO_FREE char *pin = instance_pin(BW_PIN_SAMPLES);
	struct bw_state *state = monitor->instance.state;
	int result = 0;

	state->sample_gap = BW_SECOND / monitor->rate;
	state->sample_next = 0;
	while (!result && !is_over(monitor)) {
		state->sample_until = bw_now() + LEASE;
		if (ring_buffer__poll(ring, POLL_MILLISECONDS) < 0 && errno != EINTR)
			result = fail("cannot read the samples: %m");
		else if (access(pin, F_OK))
			result = fail("the filter was unloaded");
		fflush(stdout);
	}
	state->sample_until = 0;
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
	return fail("another `bloomwall monitor` is running; end it first");
}

static int watch(struct monitor *monitor)
{
	AUTO_CLOSE const int claim = claim_ring();
	struct ring_buffer *ring;
	int result;

	if (claim < 0)
		return -1;
	ring = ring_buffer__new(monitor->instance.samples_fd, take_sample, monitor, NULL);
	if (!ring)
		return fail("cannot map the samples: %m");
	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);
	learn_names(monitor);
	result = follow(monitor, ring);
	ring_buffer__free(ring);
	return result;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct monitor *monitor = state->input;

	switch (key) {
	case KEY_JSON:
		monitor->json = true;
		return 0;
	case KEY_RATE:
		monitor->rate = count_argument(state, argument, RATE_MAX);
		return 0;
	case KEY_COUNT:
		monitor->left = count_argument(state, argument, UINT32_MAX);
		return 0;
	case KEY_FOR:
		if (!duration_parse(argument, &monitor->end))
			argp_error(state, "--for takes a duration such as 10s or 5m");
		monitor->end += monitor->start;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int command_monitor(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "json", KEY_JSON, NULL, 0, "Print one JSON object a line", 0 },
		{ "rate", KEY_RATE, "N", 0, "Take up to N samples a second (default 100)", 0 },
		{ "count", KEY_COUNT, "N", 0, "Stop after N samples", 0 },
		{ "for", KEY_FOR, "TIME", 0, "Stop after TIME", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.doc = "Show samples of the dropped packets as they arrive: time, interface, tuple and list.\v"
		       "Example:\n  bloomwall monitor --rate 10 --for 1m",
	};
	AUTO_FREE void *names = must_calloc(BW_COUNTERS, BW_NAME_BYTES);
	struct monitor monitor = { .rate = RATE_DEFAULT,
				   .left = UINT64_MAX,
				   .start = bw_now(),
				   .end = UINT64_MAX,
				   .names = names };
	int result;

	argp_parse(&argp, argc, argv, 0, NULL, &monitor);
	if (instance_open(&monitor.instance, INSTANCE_READ))
		return EXIT_ERROR;
	instance_unlock(&monitor.instance);
	result = watch(&monitor);
	instance_close(&monitor.instance);
	return result ? EXIT_ERROR : EXIT_OK;
}
