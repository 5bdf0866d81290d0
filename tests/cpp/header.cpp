/* gpucl.hpp. What is tested lies on the host, so the C loop will do. The sample also runs on OpenCL. */
#include <memory>

#include <criterion/criterion.h>
#include <gpucl/gpucl.hpp>

using std::vector;

static_assert(gpucl::type_of<long long>() == GPUCL_INT64 && gpucl::type_of<unsigned>() == GPUCL_UINT32);
static_assert(gpucl::type_of<int16_t>() == GPUCL_INT16 && gpucl::type_of<uint8_t>() == GPUCL_UINT8);
static_assert(!std::is_copy_constructible_v<gpucl::array> && std::is_nothrow_move_assignable_v<gpucl::array>);

template <typename Call> static void expect_error(gpucl_status status, const char *text, Call call)
{
    try {
        call();
        cr_expect_fail("no error with \"%s\"", text);
    } catch (const gpucl::error &failure) {
        const std::string message = failure.what();
        cr_expect(failure.status() == status && message.find(text) != std::string::npos, "%s",
                  failure.what());
    }
}

Test(cpp, arguments_take_their_types)
{
    gpucl::context gpu(GPUCL_MODE_FALLBACK);
    gpucl::kernel pick(gpu, "(real, whole, truth, list, fixed, grid, device) => [real, whole, truth ? 1 : 0,"
                            "list[1], fixed[1], grid[1][0], grid[0].length, device[0], this.constants.k]"
                            "[this.thread.x]");
    const int16_t grid[2][3] = {{1, 2, 3}, {-4, 5, 6}};

    pick.set_output({9});
    pick.set_type(GPUCL_FLOAT64);
    pick.set_constant("k", 7U);
    gpucl::array result = pick(0.1, -16777217L, true, vector<float>{0, 2.5}, std::array<uint8_t, 2>{0, 200},
                               grid, gpucl::array(gpu, vector<int>{9}));
    cr_expect((result.read<double>() == vector<double>{0.1, -16777217, 1, 2.5, 200, -4, 3, 9, 7}));
    cr_expect(gpucl::value(1).get().kind == GPUCL_VALUE_WHOLE);
    cr_expect(gpucl::value(1.0F).get().kind == GPUCL_VALUE_NUMBER);
    cr_expect(gpucl::value(true).get().kind == GPUCL_VALUE_BOOLEAN);
}

Test(cpp, arrays_go_there_and_back)
{
    gpucl::context gpu(GPUCL_MODE_FALLBACK);
    const vector<int> numbers{3, 1, 2, 6, 5, 4};
    gpucl::array a(gpu, gpucl::host(numbers, {2, 3}));

    cr_expect((a.type() == GPUCL_INT32 && a.shape() == gpucl::lengths{2, 3} && a.read<int>() == numbers));
    cr_expect((a.apply(gpucl_array_sort, -1).read<int>() == vector<int>{1, 2, 3, 4, 5, 6}));
    cr_expect((a.apply(gpucl_array_transpose, GPUCL_AXES(1, 0)).shape() == gpucl::lengths{3, 2}));

    gpucl::array z(gpu, GPUCL_COMPLEX64, {});
    z.write(vector<std::complex<float>>{{1, 2}});
    cr_expect(z.shape().empty() && z.item<std::complex<float>>() == std::complex<float>(1, 2));
    cr_expect(gpucl::array(gpu, vector<double>()).read<double>().empty());
}

Test(cpp, outputs_come_by_key_or_go_in_place)
{
    gpucl::context gpu(GPUCL_MODE_FALLBACK);
    gpucl::kernel both(gpu, "k => ({ scaled: k * this.thread.x, total: k })");

    both.set_output({3});
    both.set_precision(GPUCL_PRECISION_DOUBLE);
    both.set_math(GPUCL_MATH_STRICT);
    both.set_reduction(GPUCL_REDUCE_SUM, "total");
    gpucl::outputs made = both.run(2);
    cr_expect((made.size() == 2 && made.at("scaled").read<double>() == vector<double>{0, 2, 4}));

    both.enqueue({made.at("scaled"), made.at("total")}, 5);
    cr_expect(made.at("total").item<double>() == 15);

    gpucl::pipeline program(gpu, "function (a) { return { sums: gpu.cumsum(a), k: this.constants.k }; }");
    program.set_constant("k", 0.5);
    made = program.run(made.at("scaled"));
    cr_expect((made.at("sums").read<double>() == vector<double>{0, 5, 15}));
    cr_expect(made.at("k").item<double>() == 0.5);
}

Test(cpp, failures_throw)
{
    gpucl::context gpu(GPUCL_MODE_FALLBACK);
    const vector<float> two{1, 2};
    gpucl::array a(gpu, GPUCL_FLOAT32, {3});
    gpucl::kernel copy(gpu, "a => a[this.thread.x]");

    copy.set_output({3});
    expect_error(GPUCL_ERROR_KERNEL, "bad.js:7",
                 [&] { const gpucl::kernel bad(gpu, "a => )", "bad.js", 7); });
    expect_error(GPUCL_ERROR_RUN, "kernel:1", [&] { copy(two); });
    expect_error(GPUCL_ERROR_RUN, "kernel:1", [&] { copy.enqueue({a}, two), gpu.wait(); });
    expect_error(GPUCL_ERROR_ARGUMENT, "holds float32, not int32", [&] { a.read<int>(); });
    expect_error(GPUCL_ERROR_ARGUMENT, "bytes", [&] { a.write(two); });
    expect_error(GPUCL_ERROR_ARGUMENT, "vector's 2 elements", [&] { gpucl::host(two, {2, 2}); });
    expect_error(GPUCL_ERROR_ARGUMENT, "does not fit an int64", [&] { copy(UINT64_MAX); });
    expect_error(GPUCL_ERROR_ARGUMENT, "NULL", [&] { gpucl::array(gpu, nullptr).read<float>(); });
}

Test(cpp, handles_release_what_they_own)
{
    gpucl::context gpu(GPUCL_MODE_FALLBACK);
    {
        const gpucl::context borrowed = gpucl::context::borrow(gpu.get());
        gpucl::kernel one(borrowed, "() => 1");
        one.set_output({1000});

        const gpucl::array result = one();
        const gpucl::plan plan(gpu, gpucl_kernel_plan, one.get(), nullptr, nullptr, size_t{0});
        vector<float> out(1000);
        const gpucl::future read(gpu, gpucl_array_read_async, result.get(), out.data(), 1000 * sizeof(float));
        gpucl::check(gpucl_future_wait(read.get()));
        cr_expect(plan.get() && out.back() == 1 && gpucl_context_kernel_count(gpu.get()) == 1);
    }
    gpu.wait();
    gpucl_context_trim(gpu.get());
    cr_expect(gpucl_context_kernel_count(gpu.get()) == 0);
    cr_expect(gpucl_context_statistic(gpu.get(), GPUCL_MEMORY_BYTES) < 1000 * sizeof(float));
}

Test(cpp, handles_keep_their_context)
{
    gpucl_context *made = nullptr;
    gpucl::check(gpucl_context_create(GPUCL_MODE_FALLBACK, &made));
    auto seven = std::make_unique<gpucl::kernel>(gpucl::context(made), "() => 7");

    seven->set_output({1});
    gpucl::array result = (*seven)();
    seven.reset();
    cr_expect(result.item<float>() == 7);

    /* This ends the first context, which must outlast its array. */
    result = gpucl::array(gpucl::context(GPUCL_MODE_FALLBACK), vector<float>{8});
    cr_expect(result.item<float>() == 8);
}
