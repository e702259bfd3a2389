// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/measure.h"

#include <math.h>
#include <sys/param.h>

#include "image/approx.h"

/* Enough for a standard error of 3% when the filter is full, as far as a few seconds allow. */
#define POSITIVES_WANTED 1000
#define QUERIES_FEWEST 1e5
#define QUERIES_MOST 2e7

/* Consecutive addresses, which a weak hash would spread worst. */
static uint64_t host_hash(const struct image *image, uint32_t network, uint64_t host)
{
	const struct bw_flow flow = { .src = { { network, 0, host >> 32, (uint32_t)host } } };

	return bw_approx_hash(image_header(image), &flow, BW_HOST6);
}

void approx_measure(const struct bw_approx *approx, struct measurement *steps, size_t count)
{
	const uint64_t queries = (uint64_t)fmin(
		fmax(POSITIVES_WANTED / approx_model_rate(approx), QUERIES_FEWEST), QUERIES_MOST);
	AUTO_IMAGE struct image image = { 0 };
	struct bw_approx so_far = *approx;
	struct bw_view view;

	image_start(&image);
	approx_alloc(&image, *approx);
	view = image_view(&image);
	so_far.keys = 0;
	for (size_t step = 0; step < count; step++) {
		uint64_t positives = 0;

		while (so_far.keys < howmany(approx->keys * (step + 1), count))
			approx_insert(&image, BW_HOST6, host_hash(&image, 0, so_far.keys++));
		for (uint64_t i = 0; i < queries; i++)
			positives += bw_approx_holds(&view, &image_header(&image)->approx,
						     host_hash(&image, step + 1, i), BW_HOST6);
		steps[step] = (struct measurement){ so_far.keys, approx_model_rate(&so_far),
						    queries, positives };
	}
}
