package resource

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// The formulas build their ops in TensorFlow's order, and read a variable again where TensorFlow does.
var optimizerPatterns = []rewrite.Pattern{
	update("decompose gradient descent", gradientDescent, "tf.ResourceApplyGradientDescent"),
	update("decompose momentum", momentum, "tf.ResourceApplyMomentum"),
	update("decompose Keras momentum", kerasMomentum, "tf.ResourceApplyKerasMomentum"),
	update("decompose Adagrad", adagrad, "tf.ResourceApplyAdagrad"),
	update("decompose Adagrad", adagradV2, "tf.ResourceApplyAdagradV2"),
	update("decompose proximal Adagrad", proximalAdagrad, "tf.ResourceApplyProximalAdagrad"),
	update("decompose Adam", adam, "tf.ResourceApplyAdam"),
	update("decompose RMSProp", rmsProp, "tf.ResourceApplyRMSProp"),
	update("decompose centered RMSProp", centeredRMSProp, "tf.ResourceApplyCenteredRMSProp"),
	update("decompose FTRL", ftrl, "tf.ResourceApplyFtrl", "tf.ResourceApplyFtrlV2"),
}

// descend subtracts a step from a variable.
func (f formula) descend(handle, step *ir.Value) { f.assign(handle, f.sub(f.read(handle), step)) }

func (f formula) nesterov() bool { return f.op.Attr("use_nesterov").Bool() }

func gradientDescent(f formula, in []*ir.Value) {
	weights, rate, grad := in[0], in[1], in[2]
	f.assign(weights, f.sub(f.read(weights), f.mul(rate, grad)))
}

func momentum(f formula, in []*ir.Value) {
	weights, accumulator, rate, grad, decay := in[0], in[1], in[2], in[3], in[4]
	sum := f.add(f.mul(f.read(accumulator), decay), grad)
	if f.assign(accumulator, sum); f.nesterov() {
		f.descend(weights, f.add(f.mul(grad, rate), f.mul(sum, f.mul(decay, rate))))
	} else {
		f.descend(weights, f.mul(sum, rate))
	}
}

func kerasMomentum(f formula, in []*ir.Value) {
	weights, accumulator, rate, grad, decay := in[0], in[1], in[2], in[3], in[4]
	kept, scaled := f.mul(f.read(accumulator), decay), f.mul(grad, rate)
	step := f.sub(kept, scaled)
	if f.assign(accumulator, step); f.nesterov() {
		step = f.sub(f.mul(step, decay), scaled)
	}
	f.assign(weights, f.add(f.read(weights), step))
}

func adagrad(f formula, in []*ir.Value) {
	if slots := f.op.Attr("update_slots"); slots == nil || slots.Bool() {
		adagradV2(f, slices.Insert(in, 3, nil))
		return
	}
	f.Op("tf.ResourceApplyAdagradV2", slices.Insert(in, 3, f.scalar(0)), nil,
		ir.Named("update_slots", ir.Bool(false)), ir.Named("use_locking", ir.Bool(f.op.Attr("use_locking").Bool())))
}

func adagradV2(f formula, in []*ir.Value) {
	weights, accumulator, rate, epsilon, grad := in[0], in[1], in[2], in[3], in[4]
	sum := f.add(f.read(accumulator), f.mul(grad, grad))
	scaled, root := f.mul(rate, grad), f.sqrt(sum)
	if epsilon != nil {
		root = f.add(root, epsilon)
	}
	f.descend(weights, f.div(scaled, root))
	f.assign(accumulator, sum)
}

func proximalAdagrad(f formula, in []*ir.Value) {
	weights, accumulator, rate, l1, l2, grad := in[0], in[1], in[2], in[3], in[4], in[5]
	one, zero := f.scalar(1), f.scalar(0)
	sum := f.add(f.read(accumulator), f.unary("Square", grad))
	rate = f.mul(rate, f.unary("Rsqrt", sum))
	moved := f.sub(f.read(weights), f.mul(grad, rate))
	shrunk := f.mul(f.unary("Sign", moved), f.binary("Maximum", f.sub(f.unary("Abs", moved), f.mul(rate, l1)), zero))
	f.assign(weights, f.div(f.choose(f.compare("Greater", l1, zero), shrunk, moved), f.binary("Add", one, f.mul(rate, l2))))
	f.assign(accumulator, sum)
}

func adam(f formula, in []*ir.Value) {
	weights, first, second, power1, power2 := in[0], in[1], in[2], in[3], in[4]
	rate, beta1, beta2, epsilon, grad := in[5], in[6], in[7], in[8], in[9]
	one := f.scalar(1)
	rate = f.mul(rate, f.div(f.sqrt(f.sub(one, power2)), f.sub(one, power1)))
	mean := f.add(f.mul(beta1, f.read(first)), f.mul(f.sub(one, beta1), grad))
	variance := f.add(f.mul(beta2, f.read(second)), f.mul(f.sub(one, beta2), f.unary("Square", grad)))
	direction := mean
	if f.nesterov() {
		direction = f.add(f.mul(mean, beta1), f.mul(f.sub(one, beta1), grad))
	}
	f.descend(weights, f.div(f.mul(rate, direction), f.add(f.sqrt(variance), epsilon)))
	f.assign(first, mean)
	f.assign(second, variance)
}

func rmsProp(f formula, in []*ir.Value) {
	weights, squares, velocity, rate, rho, decay, epsilon, grad := in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]
	one := f.scalar(1)
	meanSquare := f.add(f.mul(f.read(squares), rho), f.mul(f.unary("Square", grad), f.sub(one, rho)))
	f.assign(squares, meanSquare)
	step := f.add(f.mul(decay, f.read(velocity)), f.div(f.mul(rate, grad), f.sqrt(f.add(meanSquare, epsilon))))
	f.assign(velocity, step)
	f.descend(weights, step)
}

func centeredRMSProp(f formula, in []*ir.Value) {
	weights, means, squares, velocity := in[0], in[1], in[2], in[3]
	rate, rho, decay, epsilon, grad := in[4], in[5], in[6], in[7], in[8]
	one := f.scalar(1)
	meanSquare := f.add(f.mul(f.mul(grad, grad), f.sub(one, rho)), f.mul(f.read(squares), rho))
	f.assign(squares, meanSquare)
	mean := f.add(f.mul(grad, f.sub(one, rho)), f.mul(f.read(means), rho))
	f.assign(means, mean)
	step := f.add(f.mul(decay, f.read(velocity)), f.div(f.mul(rate, grad), f.sqrt(f.add(f.sub(meanSquare, f.unary("Square", mean)), epsilon))))
	f.assign(velocity, step)
	f.descend(weights, step)
}

func ftrl(f formula, in []*ir.Value) {
	weights, accumulator, linear, grad, rate, l1, l2, power := in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[len(in)-1]
	two, byRate := f.scalar(2), f.op.Attr("multiply_linear_by_lr").Bool()
	var shrinkage *ir.Value
	if f.op.Is("tf.ResourceApplyFtrlV2") {
		shrinkage = f.mul(in[7], f.read(weights))
	} else {
		shrinkage = f.mul(f.read(weights), f.scalar(0))
	}
	// The learning rate either multiplies the linear terms or divides the others.
	timesRate := func(x *ir.Value) *ir.Value {
		if byRate {
			return f.mul(x, rate)
		}
		return x
	}
	overRate := func(x *ir.Value) *ir.Value {
		if byRate {
			return x
		}
		return f.div(x, rate)
	}
	raised := func(x *ir.Value) *ir.Value { return f.binary("Pow", x, f.unary("Neg", power)) }
	shrunk := f.add(grad, f.mul(shrinkage, two))
	sum := f.add(f.read(accumulator), f.unary("Square", grad))
	change := f.sub(timesRate(shrunk), f.mul(overRate(f.sub(raised(sum), raised(f.read(accumulator)))), f.read(weights)))
	f.assign(linear, f.add(f.read(linear), change))
	quadratic := f.add(overRate(raised(sum)), timesRate(f.mul(l2, two)))
	low, current := f.unary("Neg", timesRate(l1)), f.read(linear)
	clipped := f.Value("tf.ClipByValue", ir.Values(current, low, timesRate(l1)), current.Type())
	f.assign(weights, f.div(f.sub(clipped, f.read(linear)), quadratic))
	f.assign(accumulator, sum)
}
