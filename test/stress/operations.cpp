// The list of operations and types that every stress test goes through.
#include "stress/copy_cases.hpp"
#include "stress/reduce_cases.hpp"
#include "stress/softmax_cases.hpp"
#include "stress/topk_cases.hpp"

namespace wavekit_test::stress {
namespace {

using wk::bhalf_t;
using wk::half_t;
using enum wk::ReduceTensorOp;
using std::int32_t;
using std::int64_t;
using std::int8_t;

constexpr const char* kOperatorNames[] = {"ADD",  "MUL", "MIN",   "MAX",
                                          "AMAX", "AVG", "NORM1", "NORM2"};

class List {
 public:
  List() {
    Softmax<float>();
    Softmax<bhalf_t>();
    Softmax<double>();
    Softmax<wk::f8_t, half_t>();
    RowGradients<float>();

    Reductions<float, float, ADD, AVG, MUL, NORM2, MIN, MAX, AMAX>();
    Reductions<half_t, half_t, ADD, AVG, MIN, MAX, AMAX>();
    Reductions<bhalf_t, float, NORM1>();
    Reductions<double, double, ADD, AVG, NORM2>();
    Reductions<int8_t, int8_t, MIN, MAX>();
    Reductions<int32_t, int64_t, ADD, AVG>();
    Reductions<int64_t, int64_t, AVG>();
    ReductionGradients<half_t>();

    Topk<bhalf_t, int32_t>();
    Topk<int8_t, int64_t>();
    Topk<double, int32_t>();
    Add<half_t, int32_t>("softmax_topk", draw_softmax_topk<half_t, int32_t>);
    Add<half_t, int64_t>("softmax_topk", draw_softmax_topk<half_t, int64_t>);
    TopkGradients<half_t, int64_t>();

    Moves<std::uint8_t>();
    Cast<float, wk::f8_t>();
    Cast<bhalf_t, half_t>();
    CopyGradients<half_t, bhalf_t>();

#if defined(WAVEKIT_TEST_FULL)
    RowGradients<bhalf_t>();
    ReductionGradients<float>();
    Topk<float, int32_t>();
    Add<float, int32_t>("softmax_topk", draw_softmax_topk<float, int32_t>);
    TopkGradients<float, int32_t>();
    Moves<std::uint16_t>();
    Moves<std::uint32_t>();
    Moves<std::uint64_t>();
    Cast<std::uint8_t, half_t>();
    Cast<double, int64_t>();
    CopyGradients<bhalf_t, float>();
#endif
  }

  std::vector<Operation> all;

 private:
  template <class... Types, class... Arguments>
  void Add(const char* name, void (*draw)(Case&, Arguments...),
           std::type_identity_t<Arguments>... arguments) {
    all.push_back({name, ((std::string(" ") + wk::element_name<Types>()) + ...),
                   [=](Case& c) { draw(c, arguments...); }});
  }

  void NameOperator(Op op) { (all.back().types += ' ') += kOperatorNames[static_cast<int>(op)]; }

  template <class X, class Y = X>
  void Softmax() {
    Add<X, Y>("softmax", draw_softmax<X, Y>, false);
    Add<X, Y>("log_softmax", draw_softmax<X, Y>, true);
  }

  template <class T>
  void RowGradients() {
    Add<T>("softmax_backward", draw_softmax_backward<T>, false);
    Add<T>("log_softmax_backward", draw_softmax_backward<T>, true);
    Add<T>("cross_entropy", draw_cross_entropy<T>, false);
    Add<T>("cross_entropy_with_gradient", draw_cross_entropy<T>, true);
  }

  template <class X, class Y, Op... Each>
  void Reductions() {
    for (const Reduce<X, Y>& reduce : {kReduce<Each, X, Y>...}) {
      Add<X, Y>("reduce_tensor", draw_reduction<X, Y>, reduce);
      NameOperator(reduce.op);
    }
  }

  template <class T>
  void ReductionGradients() {
    for (const Op op : {ADD, MUL, MIN, MAX, AMAX, AVG, NORM1, NORM2}) {
      Add<T>("reduce_tensor_backward", draw_reduction_backward<T>, op);
      NameOperator(op);
    }
  }

  template <class T, class Index>
  void Topk() {
    Add<T, Index>("topk", draw_topk<T, Index>, false);
    Add<T, Index>("topk_with_ids", draw_topk<T, Index>, true);
  }

  template <class T, class Index>
  void TopkGradients() {
    Add<T, Index>("topk_backward", draw_topk_backward<T, Index>);
    Add<T, Index>("softmax_topk_backward", draw_softmax_topk_backward<T, Index>);
  }

  template <class T>
  void Moves() {
    Add<T>("transpose", draw_copy<T, T>, Movement::kPermute, call_move<T>, false);
    Add<T>("split", draw_copy<T, T>, Movement::kCut, call_move<T>, false);
    Add<T>("concat", draw_copy<T, T>, Movement::kJoin, call_move<T>, false);
  }

  template <class X, class Y>
  void Cast() {
    Add<X, Y>("cast", draw_copy<X, Y>, Movement::kCast, call_cast<X, Y>, false);
  }

  template <class X, class Y>
  void CopyGradients() {
    const CopyCall<X, Y> call = call_copy_backward<X, Y>;
    Add<X, Y>("transpose_backward", draw_copy<X, Y>, Movement::kPermute, call, true);
    Add<X, Y>("split_backward", draw_copy<X, Y>, Movement::kJoin, call, true);
    Add<X, Y>("concat_backward", draw_copy<X, Y>, Movement::kCut, call, true);
    Add<X, Y>("cast_backward", draw_copy<X, Y>, Movement::kCast, call, true);
  }
};

}  // namespace

const std::vector<Operation>& operations() {
  static const List kList;
  return kList.all;
}

}  // namespace wavekit_test::stress
