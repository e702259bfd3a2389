// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/requests.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "image/exempt.h"
#include "constants.h"

bool requests_are_needed(const struct bw_view *image)
{
	const struct bw_list_info *lists;

	for (uint32_t count = view_lists(image, &lists); count--;)
		if (lists[count].mode & BW_MODE_INBOUND ||
		    exempt_of_list(image, &lists[count])->count)
			return true;
	return false;
}

struct bw_requests *requests_new(void)
{
	struct bw_requests *table = must_calloc(1, sizeof(*table));

	arc4random_buf(table->secret, sizeof(table->secret));
	for (size_t i = 0; i < ARRAY_SIZE(table->secret); i++)
		table->secret[i] |= 1;
	return table;
}

static int create(const char *pin)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	AUTO_FREE struct bw_requests *table = requests_new();
	AUTO_CLOSE const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, BW_PIN_REQUESTS,
						 sizeof(uint32_t), sizeof(*table), 1, &options);

	return fd < 0 || bpf_map_update_elem(fd, &(uint32_t){ 0 }, table, 0) ||
	       bpf_obj_pin(fd, pin);
}

int requests_open(struct error *error)
{
	AUTO_FREE char *pin = instance_pin(BW_PIN_REQUESTS);
	int fd = bpf_obj_get(pin);

	if (fd < 0 && errno == ENOENT && (!create(pin) || errno == EEXIST))
		fd = bpf_obj_get(pin);
	return fd < 0 ? error_fail(error, "cannot get the table of requests, %s: %m", pin) : fd;
}

size_t requests_bytes(void)
{
	AUTO_FREE char *pin = instance_pin(BW_PIN_REQUESTS);

	return access(pin, F_OK) ? 0 : sizeof(struct bw_requests) + BW_PAGE_BYTES;
}
