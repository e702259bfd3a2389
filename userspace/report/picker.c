// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/picker.h"

#include <math.h>
#include <stdlib.h>

void picker_offer(struct picker *picker, const struct bw_sample *sample)
{
	*vec_push(&picker->samples, struct bw_sample) = *sample;
}

/* A sample gives at most one line, so a line stands for no fewer packets than any sample does. */
static double packets_per_line(struct picker *picker, double packets, double heaviest,
			       uint64_t most)
{
	double most_needed = packets / (double)most;

	picker->packets_per_line[picker->second++ % PICKER_SECONDS] =
		fmax(packets / (double)picker->rate, heaviest);
	for (size_t i = 0; i < PICKER_SECONDS; i++)
		most_needed = fmax(most_needed, picker->packets_per_line[i]);
	return most_needed;
}

struct vec picker_end_second(struct picker *picker, uint64_t most)
{
	struct vec picked = picker->samples;
	struct bw_sample *kept = picked.items;
	double packets = 0, heaviest = 1, stride, seen = 0, next;
	const struct bw_sample *sample;
	size_t count = 0;

	picker->samples = (struct vec){ 0 };
	vec_for_each(sample, &picked) {
		packets += sample->weight;
		heaviest = fmax(heaviest, sample->weight);
	}
	stride = packets_per_line(picker, packets, heaviest, most);

	/* One line comes from a random place in each stride of packets. */
	next = stride * drand48();
	vec_for_each(sample, &picked) {
		seen += sample->weight;
		if (seen <= next || count == most)
			continue;
		kept[count++] = *sample;
		next = stride * ((double)count + drand48());
	}
	picked.count = count;
	return picked;
}
