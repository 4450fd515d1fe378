// Kernels of the kinds that real programs have. kernel_times.py launches them in groups of 256.
kernel void sparse_product(global const int* starts, global const int* columns, global const float* values,
                           global const float* x, global float* y) {
  const int row = get_global_id(0);
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

kernel void binary_search(global const int* sorted, global const int* wanted, global int* places, int n) {
  const int key = wanted[get_global_id(0)];
  int low = 0, high = n;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (sorted[middle] < key) low = middle + 1; else high = middle;
  }
  places[get_global_id(0)] = low;
}

kernel void scatter(global const int* places, global const float* in, global float* out) {
  out[places[get_global_id(0)]] = in[get_global_id(0)];
}

kernel void local_scan(global const uint* in, global uint* out) {
  local uint tree[512];
  const int l = get_local_id(0), first = get_group_id(0) * 512;
  tree[2 * l] = in[first + 2 * l];
  tree[2 * l + 1] = in[first + 2 * l + 1];
  int step = 1;
  for (int busy = 256; busy > 0; busy >>= 1, step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < busy) tree[step * (2 * l + 2) - 1] += tree[step * (2 * l + 1) - 1];
  }
  if (l == 0) tree[511] = 0;
  for (int busy = 1; busy < 512; busy *= 2) {
    step >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < busy) {
      const int left = step * (2 * l + 1) - 1, right = left + step;
      const uint passed = tree[left];
      tree[left] = tree[right];
      tree[right] += passed;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[first + 2 * l] = tree[2 * l];
  out[first + 2 * l + 1] = tree[2 * l + 1];
}

kernel void bitonic_sort(global const int* in, global int* out, local int* keys) {
  const uint l = get_local_id(0);
  keys[l] = in[get_global_id(0)];
  for (uint size = 2; size <= get_local_size(0); size *= 2) {
    for (uint distance = size / 2; distance > 0; distance /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint other = l ^ distance;
      if (other > l && (keys[l] > keys[other]) == ((l & size) == 0)) {
        const int key = keys[l];
        keys[l] = keys[other];
        keys[other] = key;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = keys[l];
}

kernel void n_body(global const float4* bodies, global float4* forces, int n) {
  local float4 tile[256];
  const float4 own = bodies[get_global_id(0)];
  float4 force = 0;
  for (int start = 0; start < n; start += 256) {
    tile[get_local_id(0)] = bodies[start + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 256; ++j) {
      const float4 d = tile[j] - own;
      const float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
      force += d * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  forces[get_global_id(0)] = force;
}

kernel void hash_rounds(global const uint* in, global uint* out) {
  uint words[64], state[8];
  for (int i = 0; i < 16; ++i) words[i] = in[get_global_id(0)] + i;
  for (int i = 16; i < 64; ++i)
    words[i] = words[i - 16] + (rotate(words[i - 15], 25u) ^ words[i - 15] >> 3) + words[i - 7] + rotate(words[i - 2], 15u);
  for (int i = 0; i < 8; ++i) state[i] = 0x6A09E667u * (i + 1);
  for (int i = 0; i < 64; ++i) state[(71 - i) % 8] += rotate(state[(68 - i) % 8], 26u) + (state[(64 - i) % 8] & words[i]);
  out[get_global_id(0)] = state[0] ^ state[4];
}

kernel void changing_scalar(global const float* in, global float* out, int n, int time) {
  const int i = get_global_id(0);
  const float source = i == time ? 1.0f : 0.0f;
  if (i > 0 && i < n - 1) out[i] = (in[i - 1] + in[i + 1]) * 0.5f + source + in[time & 1023];
}
