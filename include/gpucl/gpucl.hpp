/* gpucl for C++17: handles that own, failures that throw, and arguments that know their type.
 *
 * gpucl.h says what each call does. Whatever has no member here is a C call away, as in
 * check(gpucl_kernel_set_seed(kernel.get(), 7)). Every handle keeps its context alive, so they may be
 * destroyed in any order. The last must not go in a callback. */
#ifndef GPUCL_GPUCL_HPP
#define GPUCL_GPUCL_HPP

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpucl/gpucl.h>

namespace gpucl
{

/* what() is the message of gpucl_last_error(). */
class error : public std::runtime_error
{
  public:
    error(gpucl_status status, const std::string &message) : std::runtime_error(message), status_(status)
    {
    }

    gpucl_status status() const noexcept
    {
        return status_;
    }

  private:
    gpucl_status status_;
};

inline void check(gpucl_status status)
{
    if (status != GPUCL_OK)
        throw error(status, gpucl_last_error());
}

/* A shape, outermost first, or an extent, x first. */
using lengths = std::vector<int64_t>;

template <typename T> constexpr gpucl_type type_of()
{
    if constexpr (std::is_same_v<T, bool>) {
        return GPUCL_BOOL;
    } else if constexpr (std::is_same_v<T, float>) {
        return GPUCL_FLOAT32;
    } else if constexpr (std::is_same_v<T, double>) {
        return GPUCL_FLOAT64;
    } else if constexpr (std::is_same_v<T, std::complex<float>>) {
        return GPUCL_COMPLEX64;
    } else if constexpr (std::is_same_v<T, std::complex<double>>) {
        return GPUCL_COMPLEX128;
    } else {
        static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "gpucl has no such element type");
        constexpr gpucl_type integers[2][4] = {{GPUCL_UINT8, GPUCL_UINT16, GPUCL_UINT32, GPUCL_UINT64},
                                               {GPUCL_INT8, GPUCL_INT16, GPUCL_INT32, GPUCL_INT64}};
        return integers[std::is_signed_v<T>][sizeof(T) == 8 ? 3 : sizeof(T) / 2];
    }
}

/* Row-major host memory as an argument. It is not copied, and must outlive the run. */
template <typename T> gpucl_value host(const T *data, const lengths &shape)
{
    return gpucl_host_array(type_of<T>(), data, shape.data(), shape.size(), nullptr);
}

template <typename T> gpucl_value host(const std::vector<T> &elements, const lengths &shape)
{
    /* A double cannot overflow here, and is exact for any count that fits in memory. */
    double count = 1;
    for (int64_t length : shape)
        count *= static_cast<double>(length);
    if (count != static_cast<double>(elements.size()))
        throw error(GPUCL_ERROR_ARGUMENT,
                    "the shape does not fit the vector's " + std::to_string(elements.size()) + " elements");
    return host(elements.data(), shape);
}

template <typename T> gpucl_value host(const std::vector<T> &&temporary, const lengths &shape) = delete;

/* Copies share one context, which is destroyed with the last of them and of what it made. */
class context
{
  public:
    explicit context(gpucl_mode mode = GPUCL_MODE_AUTO, int flags = 0)
    {
        gpucl_context *made = nullptr;
        check(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, flags, &made));
        shared_.reset(made, gpucl_context_destroy);
    }

    /* Takes over a context that C made. */
    explicit context(gpucl_context *made) : shared_(made, gpucl_context_destroy)
    {
    }

    /* Uses one that stays another's, such as gpucl_mpi_context_local(), and must outlive every handle. */
    static context borrow(gpucl_context *other)
    {
        return context({other, [](gpucl_context *) {}});
    }

    gpucl_context *get() const noexcept
    {
        return shared_.get();
    }

    void wait() const
    {
        check(gpucl_context_wait(get()));
    }

  private:
    explicit context(std::shared_ptr<gpucl_context> shared) : shared_(std::move(shared))
    {
    }

    std::shared_ptr<gpucl_context> shared_;
};

/* The one owner of a C object. It can be moved, which leaves a NULL handle that calls refuse. */
template <typename T, void (*release)(T *)> class handle
{
  public:
    /* Takes over an object that C made in `owner`. */
    handle(const context &owner, T *made) : object_(made, releaser(owner))
    {
    }

    /* Owns what the C function `make` puts in its last parameter, when given `arguments` for the others. */
    template <typename... Parameters, typename... Arguments>
    handle(const context &owner, gpucl_status (*make)(Parameters...), Arguments... arguments)
        : object_(nullptr, releaser(owner))
    {
        T *made = nullptr;
        check(make(arguments..., &made));
        object_.reset(made);
    }

    T *get() const noexcept
    {
        return object_.get();
    }

    const context &owner() const noexcept
    {
        return object_.get_deleter().owner();
    }

  private:
    /* The context goes with the deleter, so that an assignment releases the old object before its context. */
    class releaser
    {
      public:
        explicit releaser(context owner) : owner_(std::move(owner))
        {
        }

        const context &owner() const noexcept
        {
            return owner_;
        }

        void operator()(T *object) const
        {
            release(object);
        }

      private:
        context owner_;
    };

    std::unique_ptr<T, releaser> object_;
};

using plan = handle<gpucl_plan, gpucl_plan_release>;
using future = handle<gpucl_future, gpucl_future_release>;

class array;

/* An argument or a constant: a number, a bool, an array, a gpucl_value, or host memory that knows its shape.
 * It owns nothing. */
class value
{
  public:
    value(const gpucl_value &made) : value_(made)
    {
    }

    value(const array &on_device);

    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    value(T number) : value_(of_number(number))
    {
    }

    template <typename T>
    value(const std::vector<T> &elements)
        : value_(host(elements.data(), {static_cast<int64_t>(elements.size())}))
    {
    }

    template <typename T, size_t count>
    value(const std::array<T, count> &elements) : value_(host(elements.data(), {int64_t{count}}))
    {
    }

    /* A built-in array of any rank. */
    template <typename T, size_t count>
    value(const T (&elements)[count])
        : value_(of_built_in<T[count]>(elements, std::make_index_sequence<std::rank_v<T> + 1>()))
    {
    }

    const gpucl_value &get() const noexcept
    {
        return value_;
    }

  private:
    template <typename T> static gpucl_value of_number(T number)
    {
        if constexpr (std::is_same_v<T, bool>) {
            return gpucl_boolean(number);
        } else if constexpr (std::is_floating_point_v<T>) {
            return gpucl_number(static_cast<double>(number));
        } else {
            if constexpr (type_of<T>() == GPUCL_UINT64) {
                if (number > uint64_t{INT64_MAX})
                    throw error(GPUCL_ERROR_ARGUMENT, std::to_string(number) + " does not fit an int64");
            }
            return gpucl_whole(static_cast<int64_t>(number));
        }
    }

    template <typename T, size_t... axes>
    static gpucl_value of_built_in(const void *first, std::index_sequence<axes...>)
    {
        using element = std::remove_all_extents_t<T>;
        static_assert(!std::is_same_v<element, char>, "a kernel takes no strings");
        return host(static_cast<const element *>(first), {int64_t{std::extent_v<T, axes>}...});
    }

    gpucl_value value_;
};

class array : public handle<gpucl_array, gpucl_array_release>
{
  public:
    using handle::handle;

    /* Zeros. */
    array(const context &gpu, gpucl_type type, const lengths &shape)
        : handle(gpu, gpucl_array_create, gpu.get(), type, shape.data(), shape.size())
    {
    }

    /* A copy of host memory. */
    array(const context &gpu, const value &elements)
        : handle(gpu, gpucl_array_upload, gpu.get(), elements.get())
    {
    }

    gpucl_type type() const
    {
        return gpucl_array_type(get());
    }

    lengths shape() const
    {
        const int64_t *first = gpucl_array_shape(get());
        return lengths(first, first + gpucl_array_rank(get()));
    }

    /* The number of elements. */
    size_t size() const
    {
        return gpucl_array_size(get()) / gpucl_type_size(type());
    }

    /* These copy all the elements, in row-major order. T must be the array's type. */
    template <typename T> void write(const T *data, size_t count)
    {
        require(type_of<T>());
        check(gpucl_array_write(get(), data, count * sizeof(T)));
    }

    template <typename T> void write(const std::vector<T> &elements)
    {
        write(elements.data(), elements.size());
    }

    template <typename T> void read(T *out, size_t count) const
    {
        require(type_of<T>());
        check(gpucl_array_read(get(), out, count * sizeof(T)));
    }

    template <typename T> std::vector<T> read() const
    {
        static_assert(!std::is_same_v<T, bool>, "std::vector<bool> packs its bits: use read(bool *, count)");
        std::vector<T> elements(size());
        read(elements.data(), elements.size());
        return elements;
    }

    /* The only element, such as a reduction's. */
    template <typename T> T item() const
    {
        T element{};
        read(&element, 1);
        return element;
    }

    /* The result of an array operation, as in apply(gpucl_array_sort, -1). */
    template <typename... Parameters, typename... Arguments>
    array apply(gpucl_status (*operation)(Parameters...), Arguments... arguments) const
    {
        return array(owner(), operation, get(), arguments...);
    }

  private:
    void require(gpucl_type wanted) const
    {
        if (get() && type() != wanted)
            throw error(GPUCL_ERROR_ARGUMENT, std::string("the array holds ") + gpucl_type_name(type()) +
                                                  ", not " + gpucl_type_name(wanted));
    }
};

inline value::value(const array &on_device) : value_(gpucl_device_array(on_device.get()))
{
}

/* A run's outputs, by key. */
using outputs = std::map<std::string, array>;

namespace detail
{

template <typename... Arguments>
std::array<gpucl_value, sizeof...(Arguments)> values(const Arguments &...arguments)
{
    return {value(arguments).get()...};
}

/* Whether an argument that was forwarded as T points to nothing that ends with the call. */
template <typename T, typename Plain = std::decay_t<T>>
constexpr bool outlives_call = std::is_lvalue_reference_v<T> || std::is_arithmetic_v<Plain> ||
                               std::is_same_v<Plain, array> || std::is_same_v<Plain, gpucl_value>;

} // namespace detail

class kernel : public handle<gpucl_kernel, gpucl_kernel_release>
{
  public:
    /* GPUCL_JS() gives the last three. */
    kernel(const context &gpu, const std::string &text, const std::string &name = "kernel",
           int first_line = 1)
        : handle(gpu, gpucl_kernel_create, gpu.get(), text.c_str(), name.c_str(), first_line)
    {
    }

    void set_output(const lengths &extent)
    {
        check(gpucl_kernel_set_output(get(), extent.data(), extent.size()));
    }

    void set_precision(gpucl_precision precision)
    {
        check(gpucl_kernel_set_precision(get(), precision));
    }

    void set_math(gpucl_math math)
    {
        check(gpucl_kernel_set_math(get(), math));
    }

    void set_bounds(gpucl_bounds bounds)
    {
        check(gpucl_kernel_set_bounds(get(), bounds));
    }

    void set_constant(const std::string &name, const value &constant)
    {
        check(gpucl_kernel_set_constant(get(), name.c_str(), constant.get()));
    }

    void set_type(gpucl_type type, const std::string &key = "result")
    {
        check(gpucl_kernel_set_type(get(), key.c_str(), type));
    }

    void set_reduction(gpucl_reduction reduction, const std::string &key = "result")
    {
        check(gpucl_kernel_set_reduction(get(), key.c_str(), reduction));
    }

    /* Runs a kernel that has one output, and waits for it. */
    template <typename... Arguments> array operator()(const Arguments &...arguments)
    {
        const auto list = detail::values(arguments...);
        gpucl_array *made = nullptr, **place = &made;

        check(gpucl_kernel_run(get(), list.data(), list.size(), &place, 1));
        return array(owner(), made);
    }

    /* The same for any number of outputs. */
    template <typename... Arguments> outputs run(const Arguments &...arguments)
    {
        const auto list = detail::values(arguments...);
        check(gpucl_kernel_find_outputs(get(), list.data(), list.size()));

        std::vector<gpucl_array *> made(gpucl_kernel_output_count(get()));
        std::vector<gpucl_array **> places(made.size());
        for (size_t i = 0; i < made.size(); i++)
            places[i] = &made[i];
        check(gpucl_kernel_run(get(), list.data(), list.size(), places.data(), places.size()));

        outputs results;
        for (size_t i = 0; i < made.size(); i++)
            results.emplace(gpucl_kernel_output_key(get(), i), array(owner(), made[i]));
        return results;
    }

    /* Runs the kernel into your arrays, without waiting. Host memory must stay until the run has finished. */
    template <size_t count, typename... Arguments>
    void enqueue(const std::reference_wrapper<array> (&into)[count], Arguments &&...arguments)
    {
        static_assert((detail::outlives_call<Arguments> && ...),
                      "an enqueued run would outlive this temporary");
        const auto list = detail::values(arguments...);
        gpucl_array *targets[count];

        for (size_t i = 0; i < count; i++)
            targets[i] = into[i].get().get();
        check(gpucl_kernel_enqueue(get(), list.data(), list.size(), targets, count));
    }
};

class pipeline : public handle<gpucl_pipeline, gpucl_pipeline_release>
{
  public:
    pipeline(const context &gpu, const std::string &text, const std::string &name = "pipeline",
             int first_line = 1)
        : handle(gpu, gpucl_pipeline_create, gpu.get(), text.c_str(), name.c_str(), first_line)
    {
    }

    void set_constant(const std::string &name, const value &constant)
    {
        check(gpucl_pipeline_set_constant(get(), name.c_str(), constant.get()));
    }

    /* Runs the program and waits for it. */
    template <typename... Arguments> outputs run(const Arguments &...arguments)
    {
        const auto list = detail::values(arguments...);
        check(gpucl_pipeline_run(get(), list.data(), list.size()));

        outputs results;
        for (size_t i = 0; const char *key = gpucl_pipeline_output_key(get(), i); i++)
            results.emplace(key, array(owner(), gpucl_pipeline_output, get(), key));
        return results;
    }
};

} // namespace gpucl

#endif
